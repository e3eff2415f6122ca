#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "engine/film/image.hpp"

namespace equilux {

/// What a picture's file says of itself.
struct ImageHeader {
    int width = 0, height = 0;
    std::optional<std::uint64_t> stamp;
    std::optional<bool> has_alpha;         ///< Empty for a format that cannot have it.
    std::set<std::string> layer_channels;  ///< An EXR's, such as "depth.Z".
    std::optional<Matrix4> world_to_pixel;
};

/// Of a file that write_image() could have written. Empty if it is missing, of another format, or cut short.
std::optional<ImageHeader> read_image_header(const std::filesystem::path& path);

}  // namespace equilux
