#include <algorithm>
#include <cmath>

#include "engine/pack/parts.hpp"

namespace equilux {

namespace {

constexpr int most_sheer_crossings = 127;  // see FREE_CROSSINGS

float clamp_level(double clamp, const Scene& scene, const PackedScene& packed) {
    constexpr double none = 1e30;
    return static_cast<float>(
        clamp > 0 ? std::min(std::ldexp(clamp * scene.sensor.exposure, -packed.exponent), none) : none);
}

/// Otherwise glass scatters differently as the path before it differs.
bool is_glass_the_same_for_all_paths(const PathLimits& limits) {
    return limits.refractive_caustics && limits.filter_glossy == 0;
}

}  // namespace

bool may_trace_photons(const PathLimits& limits) {
    return is_glass_the_same_for_all_paths(limits) && limits.reflective_caustics;
}

void pack_limits(const Scene& scene, PackedScene& packed) {
    const PathLimits& limits = scene.limits;
    kernel::KernelData& data = packed.data;
    Features& features = packed.features;
    data.segment_limit = scene.max_depth + 1;
    data.medium_bounce_limit = scene.max_medium_bounces;
    data.limits = {.diffuse = limits.diffuse,
                   .glossy = limits.glossy,
                   .transmission = limits.transmission,
                   .transparent = std::min(limits.transparent, most_sheer_crossings),
                   .omitted_caustics = (limits.reflective_caustics ? 0 : kernel::NO_REFLECTIVE_CAUSTICS) |
                                       (limits.refractive_caustics ? 0 : kernel::NO_REFRACTIVE_CAUSTICS),
                   .inverse_filter_glossy =
                       limits.filter_glossy > 0
                           ? static_cast<float>(1 / std::max(limits.filter_glossy, smallest_magnitude))
                           : 0,
                   .is_glass_free =
                       std::min({limits.diffuse, limits.glossy, limits.transmission}) == depth_limit ? 1 : 0,
                   .shadows_cross_glass = is_glass_the_same_for_all_paths(limits) ? 1 : 0};
    features.limits = features.light_rules || limits != PathLimits{.direct_clamp = limits.direct_clamp};
    features.regularises = (scene.regularise || limits.filter_glossy > 0) && features.records();
    features.clamps = scene.clamp > 0 || limits.direct_clamp > 0;
    data.clamp = clamp_level(scene.clamp, scene, packed);
    data.direct_clamp = clamp_level(limits.direct_clamp, scene, packed);
}

}  // namespace equilux
