#include "engine/film/image_file.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/base/files.hpp"
#include "engine/base/text.hpp"
#include "engine/film/encoders.hpp"
#include "engine/film/stamp.hpp"

namespace equilux {

namespace {

void write_pfm(AtomicFile& file, const Image& image) {
    const char* byte_order = std::endian::native == std::endian::little ? "-1" : "1";
    file.write(fmt::format("PF\n{} {}\n{}{}\n", image.width, image.height, byte_order,
                           image.stamp ? stamp_decimals(*image.stamp) : ".0"));
    std::vector<float> row(3 * static_cast<std::size_t>(image.width));
    const float* pixel = image.values.data();
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x, pixel += image.channels) std::copy_n(pixel, 3, &row[3 * x]);
        file.write({reinterpret_cast<const char*>(row.data()), row.size() * sizeof(float)});
    }
}

bool is_jpeg(const std::filesystem::path& path) {
    return ending_of(path) == ".jpg" || ending_of(path) == ".jpeg";
}

}  // namespace

void require_image_format(const std::filesystem::path& path, int width, int height) {
    const std::string ending = ending_of(path);
    if (ending != ".png" && ending != ".exr" && ending != ".pfm" && !is_jpeg(path)) {
        throw InputError(fmt::format("{}: the name must end in .png, .jpg, .exr or .pfm", path.string()));
    }
    // stb_image_write counts bytes in an int, and its buffer doubles as it grows.
    constexpr std::int64_t pixel_limit = std::int64_t{1} << 28;
    if (is_display_format(path) && std::int64_t{width} * height > pixel_limit) {
        throw InputError(fmt::format("{}: a {} is limited to {} pixels; use .exr or .pfm for {}x{}",
                                     path.string(), is_jpeg(path) ? "JPEG" : "PNG", pixel_limit, width,
                                     height));
    }
    constexpr int jpeg_side_limit = 65500;
    if (is_jpeg(path) && std::max(width, height) > jpeg_side_limit) {
        throw InputError(fmt::format("{}: a JPEG's sides are limited to {} pixels; use .png for {}x{}",
                                     path.string(), jpeg_side_limit, width, height));
    }
}

bool is_display_format(const std::filesystem::path& path) {
    return ending_of(path) == ".png" || is_jpeg(path);
}

bool holds_passes(const std::filesystem::path& path) {
    return ending_of(path) == ".exr";
}

void write_image(const std::filesystem::path& path, const Image& image, const Display& display, bool draft) {
    require_image_format(path, image.width, image.height);
    AtomicFile file(path);
    if (ending_of(path) == ".png") {
        file.write(encode_png(image, display));
    } else if (is_jpeg(path)) {
        file.write(encode_jpeg(image, display));
    } else if (holds_passes(path)) {
        write_exr(file, image, !draft);
    } else {
        write_pfm(file, image);
    }
    file.commit();
}

}  // namespace equilux
