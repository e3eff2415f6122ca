#pragma once

#include <span>
#include <vector>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

struct AliasTable {
    std::vector<kernel::Row> rows;  ///< (threshold, own id, other id, unused), as bits.
    std::vector<float> chances;
};

/// Picks ids[i] in proportion to weights[i], with one draw.
AliasTable make_alias_table(std::span<const double> weights, std::span<const std::uint32_t> ids);

/// Fills in the light table, each emitter's chance, and the lights and guides of the view and the features.
/// Needs the tables' spheres and materials.
void pack_lights(PackedScene& packed, Tables& tables);

}  // namespace equilux
