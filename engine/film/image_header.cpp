#include "engine/film/image_header.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <stb_image.h>

#include "engine/base/text.hpp"
#include "engine/film/encoders.hpp"
#include "engine/film/image_file.hpp"
#include "engine/film/stamp.hpp"

namespace equilux {

namespace {

struct FileEnds {
    std::uintmax_t size = 0;
    std::string head, tail;
};

FileEnds read_ends(const std::filesystem::path& path) {
    FileEnds ends{std::filesystem::file_size(path)};
    ends.head.resize(std::min<std::uintmax_t>(ends.size, 4096));
    ends.tail.resize(std::min<std::uintmax_t>(ends.size, 8));
    std::ifstream file(path, std::ios::binary);
    file.read(ends.head.data(), std::ssize(ends.head));
    file.seekg(-std::ssize(ends.tail), std::ios::end).read(ends.tail.data(), std::ssize(ends.tail));
    return ends;
}

std::optional<ImageHeader> pfm_header(const FileEnds& file) {
    ImageHeader header;
    std::istringstream words(file.head);
    std::string magic, scale;
    if (!(words >> magic >> header.width >> header.height >> scale) || magic != "PF") return std::nullopt;
    const std::uintmax_t start = static_cast<std::uintmax_t>(words.tellg()) + 1;
    if (file.size != start + 3 * sizeof(float) * header.width * header.height) return std::nullopt;
    header.stamp = find_stamp(scale);
    return header;
}

std::optional<ImageHeader> png_or_jpeg_header(const FileEnds& file, bool is_png) {
    ImageHeader header{.stamp = find_stamp(file.head)};
    int channels = 0;
    if (!file.tail.ends_with(is_png ? "IEND\xae\x42\x60\x82" : "\xff\xd9") ||
        stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(file.head.data()),
                              static_cast<int>(file.head.size()), &header.width, &header.height,
                              &channels) == 0) {
        return std::nullopt;
    }
    if (is_png) header.has_alpha = channels == 4;
    return header;
}

}  // namespace

std::optional<ImageHeader> read_image_header(const std::filesystem::path& path) {
    if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return std::nullopt;
    if (holds_passes(path)) return read_exr_header(path);
    const FileEnds ends = read_ends(path);
    return is_display_format(path) ? png_or_jpeg_header(ends, ending_of(path) == ".png") : pfm_header(ends);
}

}  // namespace equilux
