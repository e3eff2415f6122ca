#pragma once

#include <filesystem>
#include <iosfwd>

#include "engine/scene/load.hpp"

namespace equilux {

/// Reads either dialect of docs/scenes.md. Messages name `path` as the place. Throws InputError.
LoadedScene read_scn(std::istream& input, const std::filesystem::path& path);

}  // namespace equilux
