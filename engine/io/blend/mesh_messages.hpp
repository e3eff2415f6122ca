#pragma once

#include "engine/io/blend/message.hpp"
#include "engine/scene/model.hpp"

namespace equilux::blender {

/// Triangles, curves, points, or a box around grids. Throws InputError.
Mesh mesh_of(const Message& message);

}  // namespace equilux::blender
