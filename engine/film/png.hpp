#pragma once

#include <string>

#include "engine/film/image.hpp"

namespace equilux {

/// The bytes of a PNG file, with alpha if the image is transparent.
std::string encode_png(const Image& image, const Display& display);

}  // namespace equilux
