#pragma once

#include <string>

#include "engine/base/files.hpp"
#include "engine/film/display.hpp"
#include "engine/film/image.hpp"
#include "engine/film/image_header.hpp"

namespace equilux {

/// The bytes of a PNG file, tagged with its encoding, and with alpha if the image is transparent.
std::string encode_png(const Image& image, const Display& display);

/// The bytes of a JPEG file. It has no alpha, so a transparent image is laid on white.
std::string encode_jpeg(const Image& image, const Display& display);

/// Writes 32-bit floats: the colour, any alpha, albedo and normal, and the passes. The file is not committed.
void write_exr(AtomicFile& file, const Image& image, bool compressed);

/// As read_image_header().
std::optional<ImageHeader> read_exr_header(const std::filesystem::path& path);

}  // namespace equilux
