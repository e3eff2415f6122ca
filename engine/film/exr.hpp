#pragma once

#include "engine/base/files.hpp"
#include "engine/film/image.hpp"
#include "engine/film/image_header.hpp"

namespace equilux {

/// Writes 32-bit floats: the colour, any alpha, albedo and normal, and the passes. The file is not committed.
void write_exr(AtomicFile& file, const Image& image, bool compressed);

/// As read_image_header().
std::optional<ImageHeader> read_exr_header(const std::filesystem::path& path);

}  // namespace equilux
