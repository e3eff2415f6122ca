#pragma once

#include "engine/io/import.hpp"
#include "engine/scene/model.hpp"

namespace equilux {

/// glTF 2.0, as text or binary.
Model read_gltf(Import& import);

/// Wavefront OBJ, with its MTL files.
Model read_obj(Import& import);

}  // namespace equilux
