#pragma once

#include <span>
#include <vector>

#include "engine/base/vec3.hpp"
#include "kernels/light/records.h"
#include "kernels/types.h"

namespace equilux {

/// One light, as the tree sees it.
struct LightBounds {
    int id = 0;
    std::size_t number = 0;  ///< Its place in the table light_leaves.
    Vec3 centre;             ///< For a distant light, the direction to it.
    double radius = 0;
    double power = 0;  ///< The intensity along its axis, or for a distant light the irradiance.
    Vec3 axis{0, 1, 0};
    double least_cosine = -1;  ///< Light leaves only within this angle of the axis.
    bool two_sided = false;
    bool distant = false;
    bool is_sized_lamp = false;
};

struct LightTree {
    std::vector<kernel::LightNode> nodes;
    std::vector<int> clusters;  ///< Nodes that hold every light once between them.
};

/// For at least one light. It sorts them, and sets `leaves[light.number]` for each.
LightTree build_light_tree(std::vector<LightBounds>& lights, std::vector<int>& leaves);

struct AliasTable {
    std::vector<kernel::float4> rows;  ///< (threshold, own id, other id, unused), as bits.
    std::vector<float> chances;
};

/// Picks ids[i] in proportion to weights[i], with one draw.
AliasTable make_alias_table(std::span<const double> weights, std::span<const std::uint32_t> ids);

}  // namespace equilux
