#pragma once

#include <string>

#include "engine/io/look.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

/// Reads the rest of the line, if `keyword` is exposure, tonemap or denoise.
bool read_look(TextLines& lines, const std::string& keyword, Look& look);

/// A line for each setting that is not the default.
std::string look_lines(const Look& look);

}  // namespace equilux
