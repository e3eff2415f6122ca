#pragma once

#include <string>

#include "engine/io/text_lines.hpp"

namespace equilux {

/// Reads what follows the word `lamp`.
PunctualLight read_lamp(TextLines& lines);

/// A whole line, which reads back as the same lamp.
std::string lamp_line(const PunctualLight& lamp);

}  // namespace equilux
