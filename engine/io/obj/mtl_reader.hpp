#pragma once

#include "engine/io/obj/obj_text.hpp"

namespace equilux {

/// Appends a material for each name in `text.materials`, and their images. Whatever is missing gets a
/// warning.
void read_mtl_materials(const ObjText& text, Import& import, Model& model);

}  // namespace equilux
