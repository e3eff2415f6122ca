#pragma once

#include "engine/io/import.hpp"
#include "engine/scene/model.hpp"

namespace equilux {

/// glTF 2.0, as text or binary.
Model read_gltf(Import& import);

/// Wavefront OBJ, with its MTL files.
Model read_obj(Import& import);

/// STL and PLY, as text or binary.
Model read_stl(Import& import);
Model read_ply(Import& import);

/// FBX 7, as text or binary.
Model read_fbx(Import& import);

/// COLLADA 1.4 and 1.5, which may be zipped.
Model read_collada(Import& import);

Model read_3mf(Import& import);

/// OpenVDB.
Model read_volume(Import& import);

/// These three run Blender, and give the objects and lamps of the file's current frame.
Model read_blend(Import& import);
Model read_usd(Import& import);
Model read_alembic(Import& import);

}  // namespace equilux
