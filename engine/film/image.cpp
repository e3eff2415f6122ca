#include "engine/film/image.hpp"

#include <algorithm>
#include <array>
#include <bit>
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

/// Raises to 1/2.2 and rounds to a byte, by table. A float's top bits narrow it down to two neighbouring
/// bytes.
class Gamma {
public:
    Gamma() {
        for (std::size_t byte = 0; byte < ends_.size(); ++byte) {
            ends_[byte] = static_cast<float>(std::pow((static_cast<double>(byte) + 0.5) / 255, 2.2));
        }
        for (std::uint32_t top = 0; top < lowest_.size(); ++top) {
            lowest_[top] = std::ranges::upper_bound(ends_, std::bit_cast<float>(top << 16)) - ends_.begin();
        }
    }

    std::uint8_t operator()(float value) const {
        value = value > 0 ? std::min(value, 1.0F) : 0;
        const std::uint8_t lowest = lowest_[std::bit_cast<std::uint32_t>(value) >> 16];
        return lowest + (value >= ends_[lowest] ? 1 : 0);
    }

private:
    std::array<float, 256> ends_{};
    std::array<std::uint8_t, (std::bit_cast<std::uint32_t>(1.0F) >> 16) + 1> lowest_{};
};

std::vector<std::uint8_t> encode_display(const Image& image, const Display& display, bool with_alpha) {
    static const Gamma gamma;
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
            for (const float value : colour) *byte++ = gamma(value);
            if (with_alpha) *byte++ = to_byte(alpha);
        }
    }
    return bytes;
}

}  // namespace

bool Image::is_transparent() const {
    if (!has_passes()) return channels > alpha;
    for (std::size_t i = alpha; i < values.size(); i += channels) {
        if (values[i] < 0.999F) return true;
    }
    return false;
}

Image without_passes(Image image) {
    if (!image.has_passes()) return image;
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
    return encode_display(image, display, false);
}

std::vector<std::uint8_t> to_display_with_alpha(const Image& image, const Display& display) {
    return encode_display(image, display, true);
}

}  // namespace equilux
