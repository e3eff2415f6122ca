#pragma once

#include "engine/io/collada/collada_document.hpp"
#include "engine/io/interchange/stated_materials.hpp"

namespace equilux::collada {

/// Its maps name their sets of coordinates by the symbols that each instance binds.
StatedMaterial read_material(Document& document, Element material);

}  // namespace equilux::collada
