#include "engine/io/images/image_decoder.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <map>
#include <memory>
#include <new>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <stb_image.h>
#include <webp/decode.h>
#include <xxhash.h>

#include "engine/io/images/decoders.hpp"
#include "engine/system/limits.hpp"

namespace equilux {

namespace {

using Outcome = DecodedImage::Outcome;
using namespace std::string_view_literals;

const std::uint8_t* data_of(std::string_view bytes) {
    return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

int size_of(std::string_view bytes) {
    return static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
}

std::int64_t big_endian(std::string_view bytes) {
    std::int64_t number = 0;
    for (const unsigned char byte : bytes) number = 256 * number + byte;
    return number;
}

// stb_image counts bytes in an int.
constexpr std::int64_t most_pixels = std::int64_t{1} << 28U;

struct OwnDecoder {
    std::string_view signature;
    ImageSize (*size)(std::string_view);
    TextureImage (*decode)(std::string_view);
};

const OwnDecoder* own_decoder(std::string_view bytes) {
    static constexpr std::array<OwnDecoder, 6> all{{{"\x76\x2F\x31\x01", exr_size, decode_exr},
                                                    {"#?", radiance_size, decode_radiance},
                                                    {"II*\0"sv, tiff_size, decode_tiff},
                                                    {"MM\0*"sv, tiff_size, decode_tiff},
                                                    {"II+\0"sv, tiff_size, decode_tiff},
                                                    {"MM\0+"sv, tiff_size, decode_tiff}}};
    for (const OwnDecoder& decoder : all) {
        if (bytes.starts_with(decoder.signature)) return &decoder;
    }
    return nullptr;
}

bool is_pnm(std::string_view bytes) {
    return bytes.starts_with("P5") || bytes.starts_with("P6");
}

DecodedImage unreadable(std::string_view bytes) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> foreign{
        {{"\xABKTX", "KTX"},
         {"DDS ", "DDS"},
         {"sB", "Basis Universal"},
         {"version https://git-lfs", "Git LFS pointer"}}};
    for (const auto& [signature, name] : foreign) {
        if (bytes.starts_with(signature))
            return {.cause = fmt::format("{} files cannot be read; save it as PNG, JPEG or WebP", name)};
    }
    return {.cause = "it is damaged, or not a PNG, JPEG, WebP, TIFF, OpenEXR, Radiance, TGA or BMP image"};
}

DecodedImage decode_webp(std::string_view bytes, ImageSize size) {
    TextureImage image{static_cast<int>(size.width), static_cast<int>(size.height), Texels(size.pixels())};
    if (WebPDecodeRGBAInto(data_of(bytes), bytes.size(), reinterpret_cast<std::uint8_t*>(image.texels.data()),
                           4 * image.texels.size(), 4 * image.width) == nullptr)
        return unreadable(bytes);
    return {Outcome::Decoded, std::move(image)};
}

DecodedImage decode_with_stb(std::string_view bytes, ImageSize size) {
    int width = 0, height = 0, channels = 0;
    const auto load = [&](auto function) -> void* {
        return function(data_of(bytes), size_of(bytes), &width, &height, &channels, 4);
    };
    const std::unique_ptr<void, decltype(&stbi_image_free)> texels(
        size.format == TexelFormat::Shorts ? load(stbi_load_16_from_memory) : load(stbi_load_from_memory),
        stbi_image_free);
    if (!texels) {
        if (size.pixels() > most_pixels || size.words() >= 2 * most_pixels) return {Outcome::TooLarge};
        const char* reason = stbi_failure_reason();
        return reason != nullptr && reason == "outofmem"sv ? DecodedImage{Outcome::OutOfMemory}
                                                           : unreadable(bytes);
    }
    if (width < 1 || height < 1) return unreadable(bytes);
    TextureImage image{width, height, {}, size.format};
    const std::span decoded(static_cast<Texel*>(texels.get()), words_per_texel(size.format) * width * height);
    image.texels.reserve(decoded.size());
    move_texels(decoded, image.texels);
    return {Outcome::Decoded, std::move(image)};
}

/// Throws as the decoders do.
ImageSize size_in_header(std::string_view bytes) {
    if (const OwnDecoder* decoder = own_decoder(bytes)) return decoder->size(bytes);
    const auto depth = [](bool is_deep) { return is_deep ? TexelFormat::Shorts : TexelFormat::Bytes; };
    // stb_image does not tell the size of a PNG that is too large for it.
    if (bytes.size() >= 24 && bytes.starts_with("\x89PNG") && bytes.substr(12, 4) == "IHDR") {
        const ImageSize size{big_endian(bytes.substr(16, 4)), big_endian(bytes.substr(20, 4)),
                             depth(big_endian(bytes.substr(24, 1)) == 16)};
        return std::max(size.width, size.height) <= INT_MAX ? size : ImageSize{};
    }
    int width = 0, height = 0, channels = 0;
    const int known = is_webp(bytes)
                          ? WebPGetInfo(data_of(bytes), bytes.size(), &width, &height)
                          : stbi_info_from_memory(data_of(bytes), size_of(bytes), &width, &height, &channels);
    if (known == 0 || width <= 0) return {};
    // A BMP that is stored from the top has a negative height.
    return {width, std::abs(std::int64_t{height}),
            depth(is_pnm(bytes) && stbi_is_16_bit_from_memory(data_of(bytes), size_of(bytes)) != 0)};
}

}  // namespace

bool is_webp(std::string_view bytes) {
    return bytes.size() >= 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP";
}

ImageSize claimed_size(std::string_view bytes) try {
    return size_in_header(bytes);
} catch (const std::exception&) {
    return {};  // decode_image() gives the cause
}

bool can_hold(std::string_view bytes, ImageSize size) {
    // A blank 1-bit PNG has 8256 pixels to the byte. Some formats pack tighter: one colour, in a few bytes.
    const bool packs_tighter = is_webp(bytes) || own_decoder(bytes) != nullptr;
    const std::int64_t blank = 8192 * 8192 / static_cast<std::int64_t>(words_per_texel(size.format));
    return size.pixels() <= std::max<std::int64_t>(8256 * std::ssize(bytes), packs_tighter ? blank : 0);
}

bool looks_like_normals(const TextureImage& image) {
    const auto is_normal = [](const auto& texel) {
        const Vec3 vector =
            Vec3{1.0 * texel[0], 1.0 * texel[1], 1.0 * texel[2]} * (2 / 255.0) - Vec3{1, 1, 1};
        return vector.z > 0.65 && std::abs(vector.x) < 0.6 && std::abs(vector.y) < 0.6;
    };
    // The unused parts of an atlas may be black.
    const auto is_used = [](const auto& texel) { return texel[0] + texel[1] + texel[2] > 0; };
    return 2 * count_texels(image, is_normal) > count_texels(image, is_used);
}

DecodedImage decode_image(std::string_view bytes) try {
    const ImageSize size = size_in_header(bytes);
    if (size.pixels() == 0 || !can_hold(bytes, size)) return unreadable(bytes);
    if (is_webp(bytes)) return decode_webp(bytes, size);
    const OwnDecoder* decoder = own_decoder(bytes);
    const bool is_deep_pnm = is_pnm(bytes) && size.format == TexelFormat::Shorts;
    if (decoder == nullptr && !is_deep_pnm) return decode_with_stb(bytes, size);
    if (size.pixels() > most_pixels) return {Outcome::TooLarge};
    return {Outcome::Decoded, decoder != nullptr ? decoder->decode(bytes) : decode_deep_pnm(bytes)};
} catch (const std::bad_alloc&) {
    return {Outcome::OutOfMemory};
} catch (const std::exception& error) {
    return {.cause = error.what()};
}

void move_texels(std::span<Texel> source, Texels& target) {
    while (!source.empty()) {
        const std::span<Texel> part = source.first(std::min<std::size_t>(source.size(), 1U << 20U));
        target.resize(target.size() + part.size());
        std::ranges::copy(part, target.end() - std::ssize(part));
        source = source.subspan(part.size());
        os::discard_pages(part.data(), part.size_bytes());
    }
}

void pool_images(std::span<Model* const> models) {
    using Place = std::pair<Model*, std::size_t>;
    std::map<std::tuple<int, TexelFormat, std::uint64_t, std::uint64_t>, Place> firsts;
    std::map<Place, Place> twins;
    std::size_t texels = 0;
    for (Model* model : models) {
        for (std::size_t i = 0; i < model->images.size(); ++i) {
            const TextureImage& image = model->images[i];
            const XXH128_hash_t hash = XXH3_128bits(image.texels.data(), image.texels.size() * sizeof(Texel));
            const auto [first, is_new] =
                firsts.try_emplace({image.width, image.format, hash.low64, hash.high64}, model, i);
            twins[{model, i}] = first->second;
            texels += is_new ? image.texels.size() : 0;
        }
    }
    if (texels == 0) return;

    const TexelAllocator<Texel> pool(std::make_shared<TexelPool>(texels * sizeof(Texel)));
    for (Model* model : models) {
        SharedList<TextureImage> old = std::exchange(model->images, {});
        for (std::size_t i = 0; i < old.size(); ++i) {
            TextureImage source = std::move(old.edit(i));
            if (const Place twin = twins.at({model, i}); twin != Place{model, i}) {
                model->images.share(twin.first->images, twin.second);
                continue;
            }
            TextureImage image{source.width, source.height, Texels(pool), source.format};
            image.texels.reserve(source.texels.size());
            move_texels(source.texels, image.texels);
            model->images.push_back(std::move(image));
        }
    }
}

}  // namespace equilux
