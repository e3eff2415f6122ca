#pragma once

#include <string>

#include "engine/io/scn/scn_graphs.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

/// Reads what follows the word `lamp`.
SceneLamp read_lamp(TextLines& lines, ScnGraphs& graphs);

/// A whole line, which reads back as the same lamp.
std::string lamp_line(const SceneLamp& lamp, const std::filesystem::path& folder);

/// The options of a model's light, which are a lamp's without those that place it.
void read_light_options(TextLines& lines, ScnGraphs& graphs, SceneLamp& light);
/// Those that turn `before` into `light`, each after two spaces.
std::string light_options(const SceneLamp& light, const SceneLamp& before);

}  // namespace equilux
