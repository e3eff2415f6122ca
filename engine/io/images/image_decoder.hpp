#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/scene/model.hpp"

namespace equilux {

/// What an encoded image's header claims. Zero by zero if there is no header to believe.
struct ImageSize {
    std::int64_t width = 0;
    std::int64_t height = 0;
    TexelFormat format = TexelFormat::Bytes;

    std::int64_t pixels() const { return width * height; }
    /// Of four bytes, once it is decoded. For a size that is within the limits.
    std::int64_t words() const { return pixels() * static_cast<std::int64_t>(words_per_texel(format)); }
};

ImageSize claimed_size(std::string_view bytes);

/// Whether so few bytes can hold that many pixels. Decoders make up what a file lacks, so a mere header could
/// cost gigabytes.
bool can_hold(std::string_view bytes, ImageSize size);

bool is_webp(std::string_view bytes);

/// Whether most texels are unit vectors that point out of the surface, as those of a normal map are.
bool looks_like_normals(const TextureImage& image);

struct DecodedImage {
    enum class Outcome { Decoded, Unreadable, TooLarge, OutOfMemory };

    Outcome outcome = Outcome::Unreadable;
    TextureImage image;
    std::string cause;  ///< Why it is unreadable.
};

/// Decodes a PNG, JPEG, WebP, TGA, BMP, GIF, PNM, TIFF, OpenEXR or Radiance image, at its own depth. Any
/// thread may call it.
DecodedImage decode_image(std::string_view bytes);

/// Appends `source` to `target`, which has room for it, and gives the source's pages back to the system as it
/// goes, so that the two never take twice the memory. The source is good only for freeing afterwards.
void move_texels(std::span<Texel> source, Texels& target);

/// Moves the models' images into one TexelPool, which packing then uses as it is. Images that are alike are
/// stored once. Nothing else may be using the models.
void pool_images(std::span<Model* const> models);

}  // namespace equilux
