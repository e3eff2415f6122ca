#pragma once

#include <string>

#include "engine/film/display.hpp"

namespace equilux {

/// The bytes of a PNG file, tagged with its encoding, and with alpha if the image is transparent.
std::string encode_png(const Image& image, const Display& display);

/// The bytes of a JPEG file. It has no alpha, so a transparent image is laid on white.
std::string encode_jpeg(const Image& image, const Display& display);

}  // namespace equilux
