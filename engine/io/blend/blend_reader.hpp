#pragma once

#include "engine/io/load.hpp"

namespace equilux {

/// Whether it is a .blend, USD or Alembic file.
bool is_read_by_blender(const std::filesystem::path& path);

/// Such a file with its camera, its world, its settings and its frames.
LoadedScene load_through_blender(const std::filesystem::path& path, const LoadOptions& options);

/// The world of such a file, which must be a panorama.
Environment read_blender_world(Import& import);

}  // namespace equilux
