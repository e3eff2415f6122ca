#pragma once

#include <array>

#include "engine/film/display.hpp"

namespace equilux {

/// From the scene's linear colour to the screen's linear colour, in which 1 is white.
std::array<float, 3> apply_tonemap(Tonemap tonemap, std::array<float, 3> colour);

}  // namespace equilux
