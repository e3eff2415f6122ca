#include "engine/film/display.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>

#include "engine/base/parallel.hpp"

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
    visit_in_parallel(image.height, image.threads_worth(), [&](std::size_t y) {
        std::uint8_t* byte = &bytes[(image.height - 1 - y) * (bytes.size() / image.height)];
        const float* pixel = &image.values[y * image.width * image.channels];
        for (int x = 0; x < image.width; ++x, pixel += image.channels) {
            const float alpha = has_alpha ? std::clamp(pixel[Image::alpha], 0.0F, 1.0F) : 1;
            const float scale = alpha > 0 ? gain / alpha : 0;
            std::array colour{pixel[0] * scale, pixel[1] * scale, pixel[2] * scale};
            if (display.tonemap != Tonemap::Standard) colour = apply_tonemap(display.tonemap, colour);
            for (const float value : colour) *byte++ = encode(value);
            if (with_alpha) *byte++ = static_cast<std::uint8_t>(std::lrint(255 * alpha));
        }
    });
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

using Colour = std::array<float, 3>;
using Matrix = std::array<Colour, 3>;

constexpr float middle_grey = 0.18F;

Colour times(const Matrix& rows, Colour colour) {
    Colour product{};
    for (std::size_t i = 0; i < 3; ++i)
        product[i] = rows[i][0] * colour[0] + rows[i][1] * colour[1] + rows[i][2] * colour[2];
    return product;
}

Colour filmic(Colour colour) {
    constexpr float contrast = 1.3F;
    // Mixing in some grey lets a very bright pure colour reach white, as it does on film.
    constexpr float crosstalk = 0.03F;
    const float grey = (colour[0] + colour[1] + colour[2]) / 3;
    for (float& value : colour) {
        const float mixed = value + crosstalk * (grey - value);
        const float odds = std::pow(mixed / middle_grey, contrast) * middle_grey / (1 - middle_grey);
        value = odds / (1 + odds);
    }
    return colour;
}

/// Troy Sobotka's sigmoid with Blender's settings, from 10 stops under middle grey to 6.5 over. It is
/// tabulated, as it takes several powers.
class AgxCurve {
public:
    AgxCurve() {
        constexpr double slope = 2.4, bend = 1.5, gamma = 2.4, pivot = stops_below / stops;
        const double grey = std::pow(middle_grey, 1 / gamma);
        for (std::size_t i = 0; i < levels_.size(); ++i) {
            const double offset = static_cast<double>(i) / steps - pivot;
            const double run = offset < 0 ? pivot : 1 - pivot, rise = offset < 0 ? grey : 1 - grey;
            // Each half is a hyperbola, scaled to pass through its end of the range.
            const double scale = std::pow(std::pow(rise, -bend) - std::pow(slope * run, -bend), -1 / bend);
            const double eased =
                slope * offset / std::pow(1 + std::pow(slope * std::abs(offset) / scale, bend), 1 / bend);
            levels_[i] = static_cast<float>(std::pow(std::max(grey + eased, 0.0), gamma));
        }
    }

    float operator()(float value) const {
        const float place = std::clamp((std::log2(value / middle_grey) + stops_below) / stops, 0.0F, 1.0F);
        const auto below = std::min(static_cast<std::size_t>(place * steps), steps - 1);
        return std::lerp(levels_[below], levels_[below + 1], place * steps - static_cast<float>(below));
    }

private:
    static constexpr std::size_t steps = 1024;
    static constexpr float stops_below = 10, stops = 16.5F;
    std::array<float, steps + 1> levels_{};
};

/// The curve is applied in Rec. 2020 with its primaries drawn inwards, which is what fades bright colours.
Colour agx(Colour colour) {
    static const AgxCurve curve;
    constexpr Matrix to_rec2020{
        {{0.6274F, 0.3293F, 0.0433F}, {0.0691F, 0.9195F, 0.0114F}, {0.0164F, 0.0880F, 0.8956F}}};
    constexpr Matrix inset{{{0.856627F, 0.095121F, 0.048252F},
                            {0.137319F, 0.761242F, 0.101439F},
                            {0.111898F, 0.076799F, 0.811302F}}};
    constexpr Matrix outset{{{1.127101F, -0.110607F, -0.016494F},
                             {-0.141330F, 1.157824F, -0.016494F},
                             {-0.141330F, -0.110607F, 1.251936F}}};
    constexpr Matrix from_rec2020{
        {{1.6605F, -0.5876F, -0.0729F}, {-0.1246F, 1.1329F, -0.0083F}, {-0.0182F, -0.1006F, 1.1188F}}};
    colour = times(inset, times(to_rec2020, colour));
    for (float& value : colour) value = curve(value);
    return times(from_rec2020, times(outset, colour));
}

/// Khronos' PBR Neutral specification. It takes off the 4% that a non-metal reflects.
Colour neutral(Colour colour) {
    constexpr float reflection = 0.04F, knee = 0.8F - reflection, desaturation = 0.15F;
    const float least = std::ranges::min(colour);
    const float offset = least < 2 * reflection ? least - least * least / (4 * reflection) : reflection;
    for (float& value : colour) value -= offset;
    const float peak = std::ranges::max(colour);
    if (peak <= knee) return colour;
    const float compressed = 1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee);
    const float kept = 1 / (desaturation * (peak - compressed) + 1);
    for (float& value : colour) value = compressed * (value / peak * kept + 1 - kept);
    return colour;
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

Colour apply_tonemap(Tonemap tonemap, Colour colour) {
    if (tonemap == Tonemap::Standard) return colour;
    for (float& value : colour) value = value > 0 ? std::min(value, 1e15F) : 0;
    return tonemap == Tonemap::Filmic ? filmic(colour)
           : tonemap == Tonemap::Agx  ? agx(colour)
                                      : neutral(colour);
}

}  // namespace equilux
