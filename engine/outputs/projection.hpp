#pragma once

#include "engine/film/image.hpp"
#include "engine/options/settings.hpp"
#include "engine/scene/camera.hpp"

namespace equilux {

/// For the picture that the settings ask for, which may be a region.
CameraMatrices matrices_of(const Camera& camera, const RenderSettings& settings);

/// Finds where things are in a picture, as CameraMatrices::world_to_pixel does, but with the lens's
/// distortion.
class Projector {
public:
    using Pixel = std::optional<std::array<double, 2>>;  ///< Nothing for what is behind the camera.

    Projector(const Camera& camera, const RenderSettings& settings);

    Pixel of_point(Vec3 point) const;
    /// For what is infinitely far off. An orthographic view has no place for it.
    Pixel of_direction(Vec3 direction) const;

private:
    Pixel of_local(Vec3 point) const;

    Camera camera_;
    CameraMatrices matrices_;
    Transform to_camera_;
};

}  // namespace equilux
