#include "engine/film/png.hpp"

#include <cstdlib>
#include <memory>
#include <new>

#include <libdeflate.h>

namespace {

/// stb's own compressor takes several times longer than a GPU needs to render the picture.
unsigned char* compress(unsigned char* bytes, int size, int* compressed_size, int /*level*/) {
    constexpr int level = 4;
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

std::string encode_png(const Image& image, const Display& display) {
    // Trying all five filters on every row gains little on a noisy picture.
    constexpr int average_filter = 3;
    [[maybe_unused]] static const int filter = stbi_write_force_png_filter = average_filter;
    std::string encoded;
    const auto append = [](void* text, void* part, int size) {
        static_cast<std::string*>(text)->append(static_cast<const char*>(part), size);
    };
    const bool with_alpha = image.is_transparent();
    const auto bytes = with_alpha ? to_display_with_alpha(image, display) : to_display(image, display);
    if (stbi_write_png_to_func(append, &encoded, image.width, image.height, with_alpha ? 4 : 3, bytes.data(),
                               0) == 0) {
        throw std::bad_alloc();
    }
    return encoded;
}

}  // namespace equilux
