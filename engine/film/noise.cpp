#include "engine/film/noise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/types.h"

namespace equilux {

namespace {

constexpr int part_side = tile_side / 2;
constexpr float full_scale = UINT16_MAX;
// What one sample's displayed variance is taken to be where none has found any light.
constexpr double unlit_variance = 0.1;

enum class Curve { Linear, Root, RolledOffRoot };

/// A square root stands in for the display's encoding: its slope is within 12% of gamma 2.2's from 0.01 to 1,
/// and it rounds alike on every machine, so that every machine stops a tile at the same count.
void show(const std::uint64_t* sums, double scale, Curve curve, std::uint16_t* shown) {
    constexpr float shoulder = 0.82F;  // keeps middle grey
    const double brightest = curve == Curve::RolledOffRoot ? 64 : 1;
    const auto limit = static_cast<std::uint64_t>(std::clamp(brightest / scale, 1.0, 0x1p62));
    const auto step = static_cast<float>(brightest / static_cast<double>(limit));
    std::array<float, tile_pixels> values{};
    for (int i = 0; i < tile_pixels; ++i)
        values[i] = static_cast<float>(static_cast<std::int64_t>(std::min(sums[i], limit))) * step;
    if (curve == Curve::RolledOffRoot) {
        for (float& value : values) value /= value + shoulder;
    }
    if (curve != Curve::Linear) {
        for (float& value : values) value = std::sqrt(value);
    }
    for (int i = 0; i < tile_pixels; ++i) shown[i] = static_cast<std::uint16_t>(values[i] * full_scale);
}

}  // namespace

std::size_t baseline_size(int channels) {
    return std::min(channels, kernel::COLOUR_CHANNELS + 1) * std::size_t{tile_pixels};
}

void NoiseMeter::measure(std::span<const std::uint64_t> sums, std::uint32_t count, int unit_exponent,
                         NoiseScale display, TileRect rect) {
    std::vector<std::uint16_t> shown(baseline_size(static_cast<int>(sums.size() / tile_pixels)));
    for (std::size_t first = 0; first < shown.size(); first += tile_pixels) {
        if (first < kernel::COLOUR_CHANNELS * std::size_t{tile_pixels}) {
            show(&sums[first], std::ldexp(double{display.brightness}, unit_exponent) / count,
                 display.rolls_off != 0 ? Curve::RolledOffRoot : Curve::Root, &shown[first]);
        } else {
            show(&sums[first], std::ldexp(1.0, -kernel::FRACTION_BITS) / count, Curve::Linear, &shown[first]);
        }
    }
    if (!baseline.empty()) {
        // Pixels outside the image stay 0.
        std::array<std::uint64_t, 4> squares{};
        for (std::size_t first = 0; first < shown.size(); first += part_side) {
            std::uint64_t run = 0;
            for (std::size_t i = first; i < first + part_side; ++i) {
                const auto move = static_cast<std::uint32_t>(std::abs(shown[i] - baseline[i]));
                run += move * move;  // NOLINT(bugprone-implicit-widening-of-multiplication-result)
            }
            squares[first % tile_pixels / (tile_pixels / 2) * 2 + first / part_side % 2] += run;
        }
        std::array<int, 4> lit{};
        for (int i = 0; i < tile_pixels; ++i) {
            lit[i / (tile_pixels / 2) * 2 + i / part_side % 2] +=
                (sums[i] | sums[tile_pixels + i] | sums[2 * tile_pixels + i]) != 0 ? 1 : 0;
        }
        const double bouncing = std::clamp(noise.segments - 1.0, 0.0, 1.0);
        const double scale = static_cast<double>(noise.samples) / (count - noise.samples) /
                             (double{full_scale} * full_scale * int{kernel::COLOUR_CHANNELS});
        double total = 0, worst = 0;
        for (int part = 0; part < 4; ++part) {
            const int pixels = std::clamp(rect.width - part % 2 * part_side, 0, part_side) *
                               std::clamp(rect.height - part / 2 * part_side, 0, part_side);
            // A black pixel does not move, but if its paths bounce it may only be waiting for its light.
            const double waiting = std::max(0.0, bouncing * pixels - lit[part]);
            const double square =
                static_cast<double>(squares[part]) * scale + waiting * unlit_variance / count;
            total += square;
            if (pixels > 0) worst = std::max(worst, square / pixels);
        }
        noise.mean_square = static_cast<float>(total / (rect.width * rect.height));
        noise.worst_square = static_cast<float>(worst);
    } else if (noise.known()) {
        // A checkpoint kept the estimate, but not the baseline.
        const float dilution = static_cast<float>(noise.samples) / static_cast<float>(count);
        noise.mean_square *= dilution;
        noise.worst_square *= dilution;
    }
    noise.samples = count;
    baseline = std::move(shown);
}

}  // namespace equilux
