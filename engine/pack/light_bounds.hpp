#pragma once

// What each kind of light gives to the light tree.

#include "engine/pack/light_tree.hpp"
#include "engine/pack/packed_scene.hpp"

namespace equilux {

/// Those that give no light are left out, so they are never sampled.
void bound_emissive_triangles(const PackedScene& packed, const Tables& tables,
                              std::vector<LightBounds>& lights);
void bound_lamps(const PackedScene& packed, const Tables& tables, std::vector<LightBounds>& lights);
void bound_sky_regions(const PackedScene& packed, const Tables& tables, std::vector<LightBounds>& lights);

}  // namespace equilux
