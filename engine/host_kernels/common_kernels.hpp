#pragma once

// The built-in device tests a scene's features as it runs, and each test costs time. So it has a second
// build, which gives the same bits, for the scenes that use none of these.

#include "engine/host_kernels/host_launch.hpp"

// clang-format off
#define RARE_FEATURES(X) \
    X(motion, HAS_MOTION) X(deformation, HAS_DEFORMATION) X(curves, HAS_CURVES) X(catcher, HAS_CATCHER) \
    X(lobe_visibility, HAS_LOBE_VISIBILITY) X(shadowless, HAS_SHADOWLESS) X(volumes, HAS_VOLUMES) \
    X(subsurface, HAS_SUBSURFACE) X(hair, HAS_HAIR) X(graphs, HAS_GRAPHS) X(only_graphs, HAS_ONLY_GRAPHS) \
    X(deep_textures, HAS_DEEP_TEXTURES) X(shaped_lamps, HAS_SHAPED_LAMPS) X(light_rules, HAS_LIGHT_RULES) \
    X(limits, LIMITS_PATHS) X(sensor, HAS_SENSOR) X(distortion, HAS_DISTORTION)
// clang-format on

namespace equilux {

inline bool is_common(const Features& features) {
#define IS_UNUSED(member, name) !features.member&&
    return RARE_FEATURES(IS_UNUSED) features.channels <= kernel::DENOISER_CHANNELS;
#undef IS_UNUSED
}

/// For run_fast_kernel(), which has set the arithmetic up.
void run_common_kernel(const HostLaunch& launch, int work_item);

}  // namespace equilux
