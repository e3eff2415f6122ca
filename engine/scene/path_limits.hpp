#pragma once

#include <array>
#include <string_view>

namespace equilux {

/// Roulette ends a path long before this, so it is also the depth of a scene that asks for none.
inline constexpr int depth_limit = 1024;

/// What trades light for less noise, by the kinds of a path's bounces. Each means what Cycles' setting does.
struct PathLimits {
    /// A bounce past one of these may only find light. With any of the first three, glass counts against the
    /// scene's depth too.
    int diffuse = depth_limit, glossy = depth_limit, transmission = depth_limit, transparent = depth_limit;
    /// Whether a diffuse ray may go on by a glossy reflection, and by a refraction.
    bool reflective_caustics = true, refractive_caustics = true;
    /// Lobes get rougher after a bounce whose pdf is less than this.
    double filter_glossy = 0;
    double direct_clamp = 0;  ///< As Scene::clamp, for light that has bounced at most once.

    friend bool operator==(const PathLimits&, const PathLimits&) = default;
};

struct BounceKind {
    std::string_view name;
    int PathLimits::* limit;
};

inline constexpr std::array<BounceKind, 4> bounce_kinds{{{"diffuse", &PathLimits::diffuse},
                                                         {"glossy", &PathLimits::glossy},
                                                         {"transmission", &PathLimits::transmission},
                                                         {"transparent", &PathLimits::transparent}}};

}  // namespace equilux
