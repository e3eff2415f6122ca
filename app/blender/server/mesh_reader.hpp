#pragma once

#include "app/blender/server/channel.hpp"
#include "engine/scene/model.hpp"

namespace equilux::blender {

/// Blender keeps normals, texture coordinates and colours for each corner of a face, and a Mesh keeps them
/// for each vertex, so a vertex is split wherever its corners differ. Throws InputError.
Mesh read_mesh(const Message& message);

}  // namespace equilux::blender
