#pragma once

#include <string>

#include "engine/film/image.hpp"

namespace equilux {

/// An OpenEXR file of 32-bit floats, which loses nothing. Its channels are as many as the image has of
/// R, G, B, A, albedo.R, albedo.G, albedo.B, normal.X, normal.Y and normal.Z, and then its passes.
std::string encode_exr(const Image& image, bool compressed = true);

}  // namespace equilux
