#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/io/import.hpp"

namespace equilux {

/// The smoothing group of faces that come before any `s` line.
inline constexpr unsigned unstated_smoothing = 2'000'000'000;

struct ObjText {
    std::string geometry;                      ///< Checked OBJ text, whose materials are named 0, 1, 2...
    std::vector<std::uint16_t> corner_counts;  ///< For each face; tinyobjloader counts only to 255.
    std::vector<std::string> materials;        ///< Their real names.
    std::vector<std::string> libraries;        ///< The rest of each `mtllib` line.
};

/// tinyobjloader reads `nan` or `1,5` as some other number, drops polygons whose indices are out of range,
/// and cuts names at spaces. This pass reports such faults with their place, and hands it only what it reads
/// faithfully.
ObjText check_obj_text(Import& import);

}  // namespace equilux
