#pragma once

#include <optional>
#include <string>

#include "engine/film/display.hpp"

namespace equilux {

/// If the picture as displayed is all but black, white or empty: that, its likely cause, and the remedy.
std::optional<std::string> exposure_warning(const Image& image, const Display& display);

}  // namespace equilux
