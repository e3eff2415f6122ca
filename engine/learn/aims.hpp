#pragma once

#include <vector>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

/// An aim, with what is known of it before any photon has been traced.
struct SurveyedAim {
    kernel::Aim aim{};
    double size = 0;        ///< Its area, in squares of the view's height there.
    double importance = 0;  ///< The same, but less for faint casters and those out of view.
    double irradiance = 0;
    double brightest =
        0;  ///< The greatest radiance that was seen from it; infinite for a light with no size.
};

kernel::ViewCone view_cone(const kernel::KernelData& data);

/// Cuts the scene's casters into parts that look about equally large. A sea is cut finely
/// near the camera and coarsely far from it, however few triangles it has.
std::vector<SurveyedAim> survey_casters(const PackedScene& scene, const kernel::ViewCone& view,
                                        std::size_t most_aims);

}  // namespace equilux
