#pragma once

#include <cstdint>

namespace equilux {

/// Light linking. Lights that reach the same surfaces share a link, and so do those that the same surfaces
/// shade. Links are numbered from 1 to kernel::LINK_LIMIT, and bit 0 of a mask is link 1.
struct Links {
    int light = 0, shadow = 0;  ///< Of the light that it gives; 0 for none.
    std::uint32_t unlit_by = 0, unshadowed_for = 0;

    friend bool operator==(const Links&, const Links&) = default;
};

/// Which rays see a lamp or the environment, and what it reaches.
struct LightRules {
    static constexpr int any_bounces = 1024;

    bool camera_visible = false;
    bool diffuse_visible = true, glossy_visible = true, transmission_visible = true, scatter_visible = true;
    bool casts_shadow = true;
    bool is_met_by_rays = true;  ///< Otherwise no mirror shows it.
    bool subtracts = false;      ///< It takes its light away.
    int most_bounces = any_bounces;
    Links links;

    friend bool operator==(const LightRules&, const LightRules&) = default;
};

}  // namespace equilux
