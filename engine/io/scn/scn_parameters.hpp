#pragma once

// The options that a `mesh` line shares with the lines that edit its model.

#include <set>
#include <string>

#include "engine/io/look.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

/// The next word in lower case. Unless it is `set`, it must not be among those `seen`, which it then joins.
std::string read_new_option(TextLines& lines, std::set<std::string>& seen);
/// The next word, as a file that `referrer` names.
std::filesystem::path read_file_path(TextLines& lines, const std::filesystem::path& referrer);
bool read_switch(TextLines& lines);

/// Each reads the option's values, if it knows the option.
bool read_placement_option(TextLines& lines, const std::string& option, Placement& placement);
bool read_material_option(TextLines& lines, const std::string& option, MeshMaterial& material);

/// For messages.
std::string material_option_names();
TextureFilter read_texture_filter(TextLines& lines);

/// The options that give `placement`, each after two spaces.
std::string placement_options(const Placement& placement);
/// Likewise those that turn `before` into `material`.
std::string material_options(const MeshMaterial& material, MeshMaterial before);

/// In double quotes, as TextLines::file_name() reads it.
std::string in_quotes(const std::string& name);

/// After a space, in quotes, and relative to `folder` unless that is empty.
void append_path(std::string& text, const std::filesystem::path& path, const std::filesystem::path& folder);

/// The options that give a Sphere::surface. There is always one, since a line with none means something else.
std::string surface_options(const Model& surface, const std::filesystem::path& folder);

/// Reads the rest of the line, if `keyword` is exposure, tonemap or denoise.
bool read_look(TextLines& lines, const std::string& keyword, Look& look);

/// A line for each setting that is not the default.
std::string look_lines(const Look& look);

}  // namespace equilux
