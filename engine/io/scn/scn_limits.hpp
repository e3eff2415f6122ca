#pragma once

// The lines that trade light for less noise.

#include "engine/io/text_lines.hpp"
#include "engine/scene/scene.hpp"

namespace equilux {

/// Reads the rest of the line. False if the keyword is not one of them.
bool read_limits(TextLines& lines, const std::string& keyword, Scene& scene);
std::string limit_lines(const Scene& scene);

}  // namespace equilux
