#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "engine/io/import.hpp"

namespace equilux {

inline constexpr std::string_view model_endings =
    ".glb, .gltf, .obj, .stl, .ply, .fbx, .dae, .3mf, .vdb, .blend, .usd, .usdz or .abc";

using ModelReader = Model (*)(Import&);

/// The reader for a file, by its first bytes or else by its name. Null if it is not a model that can be read.
ModelReader model_reader(const std::filesystem::path& path);

/// For a file of a known kind that cannot be rendered: what it is, and what to do.
std::optional<std::string> describe_foreign_file(const std::filesystem::path& path);

}  // namespace equilux
