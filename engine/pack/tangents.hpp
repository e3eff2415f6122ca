#pragma once

#include <span>
#include <vector>

#include "engine/pack/pieces.hpp"

namespace equilux {

/// The mesh's tangents, with those that it lacks and its materials need worked out as MikkTSpace does
/// (Mikkelsen 2008). A vertex that mirrored parts of a map share is left at zero, so that each triangle uses
/// its own there. Empty if the mesh has none and needs none.
std::vector<Float4> shading_tangents(const Mesh& mesh, std::span<const MaterialUse> materials);

}  // namespace equilux
