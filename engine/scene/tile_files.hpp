#pragma once

#include <filesystem>
#include <map>

namespace equilux {

/// The files that a name with <UDIM> or <UVTILE> stands for, by their UDIM numbers. The first stands for 1001
/// and so on, and the second for u1_v1. Letter case does not matter. Any other name gives none.
std::map<int, std::filesystem::path> tile_files(const std::filesystem::path& pattern);

}  // namespace equilux
