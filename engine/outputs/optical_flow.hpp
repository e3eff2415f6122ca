#pragma once

#include <memory>
#include <vector>

#include "engine/outputs/first_hits.hpp"
#include "engine/outputs/projection.hpp"

namespace equilux {

/// How far what a picture shows has moved in the next one.
class OpticalFlow {
public:
    OpticalFlow(const Scene& scene, std::shared_ptr<const Scene> next, const RenderSettings& settings);

    /// In pixels, to the right and down. Zero for a point that goes behind the camera.
    Float2 at(const SeenPoint& seen, const SurfaceNames& names) const;

private:
    /// An instance in the scene's space, in one of the two pictures.
    struct Placed {
        const Mesh* mesh = nullptr;
        Transform transform;
    };

    Vec3 movement_of(const SeenPoint& seen, const SurfaceNames& names) const;

    Scene scene_;
    std::shared_ptr<const Scene> next_;
    Projector projector_, next_projector_;
    /// For each instance of each model. What the next scene lacks stays where it is.
    std::vector<std::vector<std::pair<Placed, Placed>>> instances_;
};

}  // namespace equilux
