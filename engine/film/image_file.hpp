#pragma once

#include <filesystem>

#include "engine/film/display.hpp"

namespace equilux {

/// Throws InputError unless the name's ending is that of a format that can hold an image of this size.
void require_image_format(const std::filesystem::path& path, int width, int height);

/// Whether it is a PNG or a JPEG, to which a Display applies.
bool is_display_format(const std::filesystem::path& path);

bool holds_passes(const std::filesystem::path& path);

/// Writes the format that the name's ending asks for, whole or not at all.
/// An EXR holds every channel, a PNG the colour and any transparency, and a JPEG or a PFM the colour.
/// A draft is soon replaced, so an EXR is not compressed.
void write_image(const std::filesystem::path& path, const Image& image, const Display& display = {},
                 bool draft = false);

}  // namespace equilux
