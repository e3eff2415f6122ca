#include "engine/film/encoders.hpp"

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <string_view>

#include <libdeflate.h>

#include "engine/film/stamp.hpp"

namespace {

/// stb's own compressor takes several times longer than a GPU needs to render the picture.
unsigned char* compress(unsigned char* bytes, int size, int* compressed_size, int /*level*/) {
    constexpr int level = 1;
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(level), libdeflate_free_compressor);
    if (!compressor) return nullptr;
    const std::size_t room = libdeflate_zlib_compress_bound(compressor.get(), size);
    auto* compressed = static_cast<unsigned char*>(std::malloc(room));
    if (compressed == nullptr) return nullptr;
    *compressed_size =
        static_cast<int>(libdeflate_zlib_compress(compressor.get(), bytes, size, compressed, room));
    return compressed;
}

}  // namespace

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS compress
#define STBIW_CRC32(bytes, size) libdeflate_crc32(0, bytes, size)
#include <stb_image_write.h>

namespace equilux {

namespace {

void append(void* text, void* part, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(part), size);
}

std::string big_endian(std::uint32_t number) {
    return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
            static_cast<char>(number)};
}

std::string png_chunk(std::string_view type, const std::string& data) {
    const std::string body = std::string(type) + data;
    return big_endian(data.size()) + body + big_endian(libdeflate_crc32(0, body.data(), body.size()));
}

/// The PNG specification asks for gAMA beside sRGB, for readers that know only that.
std::string colour_space_chunks(Encoding encoding) {
    const std::string gamma = png_chunk("gAMA", big_endian(45455));
    const std::string perceptual_intent(1, '\0');
    return encoding == Encoding::Srgb ? png_chunk("sRGB", perceptual_intent) + gamma : gamma;
}

}  // namespace

std::string encode_png(const Image& image, const Display& display) {
    // Trying all five filters on every row gains little on a noisy picture.
    constexpr int average_filter = 3;
    [[maybe_unused]] static const int filter = stbi_write_force_png_filter = average_filter;
    std::string encoded;
    const bool with_alpha = image.is_transparent();
    const auto bytes = with_alpha ? to_display_with_alpha(image, display) : to_display(image, display);
    if (stbi_write_png_to_func(append, &encoded, image.width, image.height, with_alpha ? 4 : 3, bytes.data(),
                               0) == 0) {
        throw std::bad_alloc();
    }
    constexpr std::size_t header_end = 33;  // the signature and IHDR
    std::string chunks = colour_space_chunks(display.encoding);
    if (image.stamp) chunks += png_chunk("tEXt", std::string("Comment") + '\0' + stamp_comment(*image.stamp));
    return encoded.insert(header_end, chunks);
}

std::string encode_jpeg(const Image& image, const Display& display) {
    std::vector<std::uint8_t> bytes = to_display_with_alpha(image, display);
    // In the encoded values, as a browser would lay the PNG on a white page.
    for (std::size_t pixel = 0; pixel < bytes.size(); pixel += 4) {
        for (std::size_t i = pixel; i < pixel + 3; ++i)
            bytes[i] = 255 - ((255 - bytes[i]) * bytes[pixel + 3] + 127) / 255;
    }
    constexpr int quality = 95;  // above 90, colour keeps its full resolution
    std::string encoded;
    if (stbi_write_jpg_to_func(append, &encoded, image.width, image.height, 4, bytes.data(), quality) == 0)
        throw std::bad_alloc();
    if (!image.stamp) return encoded;
    constexpr std::size_t jfif_end = 20;  // SOI and APP0, which must come first
    const std::string comment = stamp_comment(*image.stamp);
    return encoded.insert(jfif_end, "\xff\xfe" + big_endian(comment.size() + 2).substr(2) + comment);
}

}  // namespace equilux
