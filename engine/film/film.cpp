#include "engine/film/film.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <stdexcept>

#include "engine/base/parallel.hpp"
#include "engine/film/image.hpp"
#include "engine/film/packed_sums.hpp"
#include "kernels/passes.h"
#include "kernels/types.h"

namespace equilux {

namespace {

void resolve_pixel(std::span<float> pixel) {
    using namespace kernel;
    std::array<float, COLOUR_CHANNELS> ratios{};
    for (int i = 0; i < COLOUR_CHANNELS; ++i) ratios[i] = catcher_ratio(pixel, i);
    // Laid over white, a transparent picture gives the ratio back, as far as white allows.
    const float clear = pixel[CLEAR_CATCHER_CHANNEL], least = std::min(std::ranges::min(ratios), 1.0F);
    pixel[ALPHA_CHANNEL] += clear * (1 - least);
    for (int i = 0; i < COLOUR_CHANNELS; ++i) {
        const float shown =
            pixel[BACKDROP_CHANNEL + i] * ratios[i] + clear * (std::min(ratios[i], 1.0F) - least);
        pixel[i] = std::max(pixel[i] - pixel[CAUGHT_LIGHT_CHANNEL + i], 0.0F) + shown;
        if (pixel.size() > EMITTED_LAST_CHANNEL) pixel[EMITTED_CHANNEL + i] += shown;
    }
}

/// Replaces the light of a shadow catcher, in a film's means, with what it does to the background. See
/// kernels/integrator/catcher.cl. An image that has no such channels is left alone.
void resolve_catcher(Image& image) {
    if (image.channels < kernel::CATCHER_CHANNELS) return;
    for (std::size_t first = 0; first < image.values.size(); first += image.channels)
        resolve_pixel(std::span(image.values).subspan(first, image.channels));
}

/// A sum holds no negative number, so what lamps take away beyond a sample's light is summed apart.
void subtract_light(Image& image) {
    if (image.channels <= kernel::SUBTRACTED_LAST_CHANNEL) return;
    for (std::size_t first = 0; first < image.values.size(); first += image.channels) {
        float* pixel = &image.values[first];
        for (int i = 0; i < kernel::COLOUR_CHANNELS; ++i)
            pixel[i] = std::max(pixel[i] - pixel[kernel::SUBTRACTED_CHANNEL + i], 0.0F);
    }
}

/// Returns how many totals overflowed.
std::uint64_t add_saturating(std::span<const std::uint64_t> sums, std::uint64_t* totals) {
    // Few processors can compare 64-bit vectors, so that is done only if some number is large enough to
    // matter.
    std::uint64_t bits = 0, overflows = 0;
    for (std::size_t i = 0; i < sums.size(); ++i) {
        bits |= totals[i] | sums[i];
        totals[i] += sums[i];
    }
    for (std::size_t i = 0; bits >> 63 != 0 && i < sums.size(); ++i) {
        if (totals[i] >= sums[i]) continue;
        totals[i] = UINT64_MAX;
        ++overflows;
    }
    return overflows;
}

}  // namespace

namespace {

enum class Scale { Light, Fraction, Ratio, Signed };

constexpr auto channel_scales = [] {
    std::array<Scale, kernel::ALL_CHANNELS> scales{};
    scales[kernel::ALPHA_CHANNEL] = Scale::Fraction;
#define SET_SCALE(name, NAME, letters, scale) \
    std::fill_n(&scales[kernel::NAME##_CHANNEL], sizeof(letters) - 1, Scale::scale);
#define SET_LIGHT(name, NAME, COLOUR) SET_SCALE(name, NAME, "RGB", Light)
    FILM_PASSES(SET_SCALE, SET_SCALE)
    LOBE_PASSES(SET_SCALE, SET_LIGHT)
    return scales;
}();

}  // namespace

float catcher_ratio(std::span<const float> pixel, int colour) {
    const float lit = pixel[kernel::CAUGHT_LIGHT_CHANNEL + colour],
                unshadowed = pixel[kernel::UNSHADOWED_CHANNEL + colour];
    // Rounding must not leave a haze on the page.
    return unshadowed > 0 && std::abs(lit - unshadowed) > 1e-4F * unshadowed ? lit / unshadowed : 1;
}

void restyle_caught_shadows(Image& image, CaughtShadows style) {
    if (style == CaughtShadows::Coloured || image.channels < kernel::CATCHER_CHANNELS) return;
    for (std::size_t first = 0; first < image.values.size(); first += image.channels) {
        const auto pixel = std::span(image.values).subspan(first, image.channels);
        const std::array ratios{catcher_ratio(pixel, 0), catcher_ratio(pixel, 1), catcher_ratio(pixel, 2)};
        const float clear = pixel[kernel::CLEAR_CATCHER_CHANNEL],
                    least = std::min(std::ranges::min(ratios), 1.0F);
        const float kept =
            style == CaughtShadows::Grey ? std::min((ratios[0] + ratios[1] + ratios[2]) / 3, 1.0F) : 1;
        for (int i = 0; i < kernel::COLOUR_CHANNELS; ++i)
            pixel[i] = std::max(pixel[i] - clear * (std::min(ratios[i], 1.0F) - least), 0.0F);
        pixel[kernel::ALPHA_CHANNEL] = std::max(pixel[kernel::ALPHA_CHANNEL] + clear * (least - kept), 0.0F);
    }
}

Film::Film(TileGrid grid, int channels, int unit_exponent, std::vector<std::uint64_t> zeros)
    : grid_(grid),
      channels_(channels),
      unit_exponent_(unit_exponent),
      tiles_(grid.count()),
      sums_(std::move(zeros)) {
    sums_.resize(grid.count() * values_per_tile());
}

std::optional<TileNoise> Film::merge(const Span& span, std::span<const std::uint64_t> sums, WorkerId worker,
                                     const SpanCounts& counts) {
    Tile& tile = tiles_[span.tile];
    const std::scoped_lock lock(tile.mutex);
    tile.state.samples.add(span.samples);  // first, since it may throw
    tile.state.counts += counts;
    tile.state.counts.capped += add_saturating(sums, &sums_[span.tile * values_per_tile()]);
    tile.last_worker = worker;

    TileNoise& noise = tile.state.meter.noise;
    const std::uint32_t count = tile.state.samples.count();
    const bool is_last_chance =
        !noise.known() && count >= std::max(target_.load(), TileNoise::second_boundary);
    if (metering_.display.brightness == 0 || (count < noise.next_boundary() && !is_last_chance))
        return std::nullopt;
    measure(span.tile);
    return noise;
}

std::shared_lock<std::shared_mutex> Film::add_training(std::span<const std::uint64_t> counters,
                                                       WorkerId worker) {
    std::shared_lock lock(learning_mutex_);
    if (counters.size() != learning_.totals.size())
        throw std::runtime_error("it returned the wrong number of training counters");
    for (std::size_t turn = 0; turn < stripes_.size(); ++turn) {
        const std::size_t stripe = (2 * worker + turn) % stripes_.size();
        const std::size_t first = counters.size() * stripe / stripes_.size(),
                          count = counters.size() * (stripe + 1) / stripes_.size() - first;
        const std::scoped_lock guard(stripes_[stripe]);
        add_counters(counters.subspan(first, count), std::span(learning_.totals).subspan(first, count));
    }
    return lock;
}

void Film::meter_noise(Metering metering) {
    const bool same_display = metering.display == metering_.display;
    metering_ = metering;
    for (std::uint32_t index = 0; index < grid_.count(); ++index) {
        const std::scoped_lock lock(tiles_[index].mutex);
        TileRecord& tile = tiles_[index].state;
        if (!same_display) tile.meter = {};
        if (metering.display.brightness > 0 && tile.meter.baseline.empty() &&
            tile.samples.count() >= TileNoise::first_boundary)
            measure(index);
    }
}

void Film::measure(std::uint32_t tile) {
    TileRecord& record = tiles_[tile].state;
    const std::uint32_t count = record.samples.count();
    record.meter.noise.segments =
        static_cast<float>(record.counts.segments) / static_cast<float>(grid_.pixels(tile) * count);
    record.meter.measure(std::span(sums_).subspan(tile * values_per_tile(), values_per_tile()), count,
                         unit_exponent_, metering_.display, grid_.rect(tile));
}

Film::TileRecord Film::copy_tile(std::uint32_t tile, std::span<std::uint64_t> sums) const {
    const std::scoped_lock lock(tiles_[tile].mutex);
    std::copy_n(&sums_[tile * values_per_tile()], values_per_tile(), sums.begin());
    return tiles_[tile].state;
}

void Film::restore_tile(std::uint32_t tile, TileRecord record, std::span<const std::uint64_t> sums) {
    const std::scoped_lock lock(tiles_[tile].mutex);
    std::ranges::copy(sums, &sums_[tile * values_per_tile()]);
    tiles_[tile].state = std::move(record);
}

Image Film::snapshot(std::vector<float> zeros) const {
    zeros.resize(grid_.pixels() * channels_);
    Image image{grid_.width, grid_.height, channels_, std::move(zeros)};
    visit_in_parallel(grid_.count(), image.threads_worth(), [&](std::size_t index) {
        const std::scoped_lock lock(tiles_[index].mutex);
        const std::uint32_t count = tiles_[index].state.samples.count();
        if (count == 0) return;
        const double colour_scale = std::ldexp(1.0, unit_exponent_) / count;
        const double layer_scale = std::ldexp(1.0, -kernel::FRACTION_BITS) / count;
        const TileRect rect = grid_.rect(index);
        for (int y = 0; y < rect.height; ++y) {
            const std::uint64_t* sums = &sums_[index * values_per_tile() + y * tile_side];
            float* row =
                &image.values[(static_cast<std::size_t>(rect.y + y) * grid_.width + rect.x) * channels_];
            for (int channel = 0; channel < channels_; ++channel) {
                const Scale scale = channel_scales[channel];
                const double factor = scale == Scale::Light ? colour_scale : layer_scale;
                for (int x = 0; x < rect.width; ++x) {
                    const double mean = static_cast<double>(sums[channel * tile_pixels + x]) * factor;
                    row[x * channels_ + channel] =
                        static_cast<float>(scale == Scale::Signed ? 2 * mean - 1 : mean);
                }
            }
        }
    });
    subtract_light(image);
    resolve_catcher(image);
    return image;
}

std::vector<Film::TileState> Film::tile_states() const {
    std::vector<TileState> states;
    states.reserve(tiles_.size());
    for (const Tile& tile : tiles_) {
        const std::scoped_lock lock(tile.mutex);
        states.push_back({tile.state.samples, tile.last_worker, tile.state.counts, tile.state.meter.noise});
    }
    return states;
}

Film::Summary Film::summary() const {
    Summary summary{.fewest_samples = spp_limit};
    double squares = 0, worst_square = 0;
    bool all_known = true;
    for (std::uint32_t index = 0; index < grid_.count(); ++index) {
        const std::scoped_lock lock(tiles_[index].mutex);
        const TileRecord& tile = tiles_[index].state;
        const std::uint32_t count = tile.samples.count();
        summary.fewest_samples = std::min(summary.fewest_samples, count);
        summary.most_samples = std::max(summary.most_samples, count);
        summary.counts += tile.counts;
        const TileNoise& noise = tile.meter.noise;
        all_known &= noise.known();
        if (!all_known) continue;
        const double dilution = static_cast<double>(noise.samples) / count;
        squares += dilution * noise.mean_square * static_cast<double>(grid_.pixels(index));
        worst_square = std::max(worst_square, dilution * noise.worst_square);
    }
    if (all_known) {
        summary.mean_noise = std::sqrt(squares / static_cast<double>(grid_.pixels()));
        summary.worst_noise = std::sqrt(worst_square);
    }
    return summary;
}

std::vector<std::uint32_t> Film::sample_counts() const {
    std::vector<std::uint32_t> counts(grid_.pixels());
    for (std::uint32_t index = 0; index < grid_.count(); ++index) {
        const std::scoped_lock lock(tiles_[index].mutex);
        const TileRect rect = grid_.rect(index);
        for (std::size_t y = rect.y; y < static_cast<std::size_t>(rect.y) + rect.height; ++y)
            std::fill_n(&counts[y * grid_.width + rect.x], rect.width, tiles_[index].state.samples.count());
    }
    return counts;
}

}  // namespace equilux
