#include "engine/film/display.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>

#include "engine/film/tonemap.hpp"

namespace equilux {

namespace {

double decode(Encoding encoding, double level) {
    if (encoding == Encoding::Gamma22) return std::pow(level, 2.2);
    return level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4);
}

/// Encodes and rounds to a byte, by table. A float's top bits narrow it down to two neighbouring bytes.
class ByteEncoder {
public:
    explicit ByteEncoder(Encoding encoding) {
        for (std::size_t byte = 0; byte < ends_.size(); ++byte)
            ends_[byte] = static_cast<float>(decode(encoding, (static_cast<double>(byte) + 0.5) / 255));
        for (std::uint32_t top = 0; top < lowest_.size(); ++top)
            lowest_[top] = std::ranges::upper_bound(ends_, std::bit_cast<float>(top << 16)) - ends_.begin();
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
    static const ByteEncoder srgb(Encoding::Srgb), gamma(Encoding::Gamma22);
    const ByteEncoder& encode = display.encoding == Encoding::Srgb ? srgb : gamma;
    const double stops = display.exposure + (display.auto_exposure ? metered_exposure(image) : 0);
    const auto gain = static_cast<float>(std::exp2(stops));
    const bool has_alpha = with_alpha && image.channels > Image::alpha;
    std::vector<std::uint8_t> bytes(static_cast<std::size_t>(image.width) * image.height *
                                    (with_alpha ? 4 : 3));
    std::uint8_t* byte = bytes.data();
    for (int y = image.height - 1; y >= 0; --y) {
        const float* pixel = &image.values[static_cast<std::size_t>(y) * image.width * image.channels];
        for (int x = 0; x < image.width; ++x, pixel += image.channels) {
            const float alpha = has_alpha ? std::clamp(pixel[Image::alpha], 0.0F, 1.0F) : 1;
            const float scale = alpha > 0 ? gain / alpha : 0;
            std::array colour{pixel[0] * scale, pixel[1] * scale, pixel[2] * scale};
            if (display.tonemap != Tonemap::Standard) colour = apply_tonemap(display.tonemap, colour);
            for (const float value : colour) *byte++ = encode(value);
            if (with_alpha) *byte++ = static_cast<std::uint8_t>(std::lrint(255 * alpha));
        }
    }
    return bytes;
}

/// The luminance in stops of each lit cell of a coarse grid. Cells average away the noise, whose logarithm
/// would read too dark.
std::vector<double> cell_levels(const Image& image) {
    const int side = std::max(4, std::max(image.width, image.height) / 64);
    std::vector<double> levels;
    for (int bottom = 0; bottom < image.height; bottom += side) {
        for (int left = 0; left < image.width; left += side) {
            double light = 0, cover = 0;
            for (int y = bottom; y < std::min(bottom + side, image.height); ++y) {
                for (int x = left; x < std::min(left + side, image.width); ++x) {
                    const float* pixel =
                        &image.values[(static_cast<std::size_t>(y) * image.width + x) * image.channels];
                    light += 0.2126 * pixel[0] + 0.7152 * pixel[1] + 0.0722 * pixel[2];
                    cover += image.channels > Image::alpha ? pixel[Image::alpha] : 1;
                }
            }
            if (light > 0 && cover > 0 && std::isfinite(light)) levels.push_back(std::log2(light / cover));
        }
    }
    return levels;
}

}  // namespace

double metered_exposure(const Image& image) {
    std::vector<double> levels = cell_levels(image);
    if (levels.empty()) return 0;
    std::ranges::sort(levels);
    // Deep shadows and the lamps themselves say little of how a picture should be exposed.
    const std::size_t first = levels.size() / 5, last = (levels.size() - 1) * 19 / 20;
    double sum = 0;
    for (std::size_t i = first; i <= last; ++i) sum += levels[i];
    const double to_middle_grey = std::log2(0.18) - sum / static_cast<double>(last - first + 1);
    // A bright subject on a dark ground may go one stop over white.
    return std::min(to_middle_grey, 1 - levels[last]);
}

std::vector<std::uint8_t> to_display(const Image& image, const Display& display) {
    return encode_display(image, display, false);
}

std::vector<std::uint8_t> to_display_with_alpha(const Image& image, const Display& display) {
    return encode_display(image, display, true);
}

}  // namespace equilux
