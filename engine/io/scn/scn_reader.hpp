#pragma once

#include <filesystem>
#include <iosfwd>

#include "engine/io/load.hpp"

namespace equilux {

/// Reads either dialect of docs/scenes.md. Messages name `path` as the place, and other files are sought
/// beside it. `aspect` is for framing meshes when there is no camera line. Throws InputError.
LoadedScene read_scn(std::istream& input, const std::filesystem::path& path,
                     double aspect = LoadOptions{}.aspect);

}  // namespace equilux
