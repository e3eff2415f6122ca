#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>
#include <utility>
#include <vector>

#include "engine/film/image.hpp"
#include "engine/film/learning_record.hpp"
#include "engine/film/noise.hpp"
#include "engine/schedule/lease.hpp"
#include "engine/schedule/tiles.hpp"

namespace equilux {

/// The only record of a render: integer sums for each pixel, and the samples that each tile holds.
/// Any thread may use it at any time; each tile is locked by itself.
class Film {
public:
    struct TileState {
        RangeSet samples;
        WorkerId last_worker = 0;
        SpanCounts counts;
        TileNoise noise;
    };
    /// All that a tile holds but its sums.
    struct TileRecord {
        RangeSet samples;
        SpanCounts counts;
        NoiseMeter meter;
    };
    struct Summary {
        std::uint32_t fewest_samples = 0, most_samples = 0;
        SpanCounts counts;
        /// The estimated RMS error of the displayed values: over the picture, and in its noisiest 16x16
        /// pixels.
        std::optional<double> mean_noise, worst_noise;
    };
    /// How noise is measured.
    struct Metering {
        NoiseScale display;
        bool saved = false;  ///< Checkpoints keep the baselines, so that a resume gives the same estimates.
    };

    /// A sum of 1 stands for a radiance of 2^unit_exponent. Clearing a large film takes a while, so it can be
    /// given `zeros` that were made beforehand.
    Film(TileGrid grid, int channels, int unit_exponent, std::vector<std::uint64_t> zeros = {});

    /// `sums` holds one plane of tile_pixels values for each channel, in rows of tile_side.
    /// A sum that would overflow stays at its greatest value, and counts as a capped sample.
    /// Returns the tile's noise, if it has just been measured again.
    std::optional<TileNoise> merge(const Span& span, std::span<const std::uint64_t> sums, WorkerId worker,
                                   const SpanCounts& counts = {});

    /// Measures each tile's noise from now on, whenever it reaches a boundary. Nothing may be merging.
    void meter_noise(Metering metering);
    /// A tile that has no estimate when it reaches `spp` is measured then, boundary or not.
    void set_target(std::uint32_t spp) { target_ = spp; }
    Metering metering() const { return metering_; }

    /// One tile's sums, laid out as merge() takes them, and exactly the samples that they hold.
    TileRecord copy_tile(std::uint32_t tile, std::span<std::uint64_t> sums) const;
    void restore_tile(std::uint32_t tile, TileRecord record, std::span<const std::uint64_t> sums);

    /// No training samples are merged while this lock is held, so its holder sees totals that match the
    /// tiles.
    std::pair<std::unique_lock<std::shared_mutex>, LearningRecord&> learning() {
        return {std::unique_lock(learning_mutex_), learning_};
    }
    std::pair<std::unique_lock<std::shared_mutex>, const LearningRecord&> learning() const {
        return {std::unique_lock(learning_mutex_), learning_};
    }

    /// Adds a lease's counters to the totals, at the same time as other workers may. Its samples must be
    /// merged before the lock is let go. Throws if there are too few or too many.
    std::shared_lock<std::shared_mutex> add_training(std::span<const std::uint64_t> counters,
                                                     WorkerId worker);

    /// Each pixel's mean; black where there is no sample yet. It too can be given its `zeros`.
    Image snapshot(std::vector<float> zeros = {}) const;
    std::vector<TileState> tile_states() const;
    /// The fewest samples that any pixel has.
    std::uint32_t spp() const { return summary().fewest_samples; }
    Summary summary() const;
    /// How many samples each pixel has, in the order of an Image's pixels.
    std::vector<std::uint32_t> sample_counts() const;

    const TileGrid& grid() const { return grid_; }
    int channels() const { return channels_; }
    int unit_exponent() const { return unit_exponent_; }
    std::size_t values_per_tile() const { return static_cast<std::size_t>(channels_) * tile_pixels; }

private:
    struct Tile {
        mutable std::mutex mutex;
        TileRecord state;
        WorkerId last_worker = 0;
    };

    void measure(std::uint32_t tile);

    TileGrid grid_;
    int channels_;
    int unit_exponent_;
    std::vector<Tile> tiles_;
    std::vector<std::uint64_t> sums_;
    Metering metering_;
    std::atomic<std::uint32_t> target_ = spp_limit;
    mutable std::shared_mutex learning_mutex_;
    std::array<std::mutex, 16> stripes_;  // each guards a part of the totals
    LearningRecord learning_;
};

/// A snapshot's are coloured.
void restyle_caught_shadows(Image& image, CaughtShadows style);

/// What a shadow catcher's light is multiplied by, in a snapshot's pixel that has its channels.
float catcher_ratio(std::span<const float> pixel, int colour);

}  // namespace equilux
