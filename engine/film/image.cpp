#include "engine/film/image.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace equilux {

namespace {

using Colour = std::array<float, 3>;

Colour filmic(Colour colour) {
    constexpr float middle_grey = 0.18F;
    constexpr float contrast = 1.3F;
    // Mixing in some grey lets a very bright pure colour reach white, as it does on film.
    constexpr float crosstalk = 0.03F;
    const float grey = (colour[0] + colour[1] + colour[2]) / 3;
    for (float& value : colour) {
        const float mixed = std::clamp(value + crosstalk * (grey - value), 0.0F, 1e15F);
        const float odds = std::pow(mixed / middle_grey, contrast) * middle_grey / (1 - middle_grey);
        value = odds / (1 + odds);
    }
    return colour;
}

std::uint8_t to_byte(float level) {
    return static_cast<std::uint8_t>(std::lrint(255 * level));
}

std::vector<std::uint8_t> develop(const Image& image, const Display& display, bool with_alpha) {
    const auto gain = static_cast<float>(std::exp2(display.exposure));
    const bool has_alpha = with_alpha && image.channels > Image::alpha;
    std::vector<std::uint8_t> bytes(static_cast<std::size_t>(image.width) * image.height *
                                    (with_alpha ? 4 : 3));
    std::uint8_t* byte = bytes.data();
    for (int y = image.height - 1; y >= 0; --y) {
        const float* pixel = &image.values[static_cast<std::size_t>(y) * image.width * image.channels];
        for (int x = 0; x < image.width; ++x, pixel += image.channels) {
            const float alpha = has_alpha ? std::clamp(pixel[Image::alpha], 0.0F, 1.0F) : 1;
            const float scale = alpha > 0 ? gain / alpha : 0;
            Colour colour{pixel[0] * scale, pixel[1] * scale, pixel[2] * scale};
            if (display.tonemap == Tonemap::Filmic) colour = filmic(colour);
            for (const float value : colour)
                *byte++ = to_byte(std::pow(std::clamp(value, 0.0F, 1.0F), 1 / 2.2F));
            if (with_alpha) *byte++ = to_byte(alpha);
        }
    }
    return bytes;
}

}  // namespace

bool Image::is_transparent() const {
    if (!has_layers()) return channels > alpha;
    for (std::size_t i = alpha; i < values.size(); i += channels) {
        if (values[i] < 0.999F) return true;
    }
    return false;
}

Image without_layers(Image image) {
    if (!image.has_layers()) return image;
    const std::size_t kept = image.is_transparent() ? 4 : 3;
    const std::size_t pixels = image.values.size() / image.channels;
    for (std::size_t i = 1; i < pixels; ++i) {
        std::copy_n(&image.values[i * image.channels], kept, &image.values[i * kept]);
    }
    image.values.resize(pixels * kept);
    image.channels = static_cast<int>(kept);
    return image;
}

std::vector<std::uint8_t> to_display(const Image& image, const Display& display) {
    return develop(image, display, false);
}

std::vector<std::uint8_t> to_display_with_alpha(const Image& image, const Display& display) {
    return develop(image, display, true);
}

}  // namespace equilux
