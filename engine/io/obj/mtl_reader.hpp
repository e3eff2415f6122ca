#pragma once

#include <string>
#include <vector>

#include "engine/io/obj/mtl_library.hpp"

namespace equilux {

/// Appends a material for each of `names`, and their images. `libraries` has the rest of each `mtllib` line.
/// Whatever is missing gets a warning.
void read_mtl_materials(const std::vector<std::string>& libraries, const std::vector<std::string>& names,
                        Import& import, Model& model);

}  // namespace equilux
