#pragma once

#include <deque>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "engine/schedule/learning_stage.hpp"
#include "engine/schedule/lease.hpp"
#include "engine/schedule/noise_goal.hpp"
#include "engine/schedule/rounds.hpp"

namespace equilux {

/// Knows which samples are done and which are out, and sees that each is committed exactly once.
/// It deals the tiles in rounds, so that the whole image advances together; a round is not a barrier.
/// With learning, it deals only samples whose table is ready, and never mixes two kinds in one claim.
/// With light paths, it deals them in sheets: see sheets.cpp.
class Ledger {
public:
    struct Appetite {
        double samples = 0;
        std::size_t span_limit = 1;
        std::uint32_t round_depth = 1;  ///< In samples per pixel, should a new round have to start.
        /// Where spans are costly: they are as deep as if that many samples were cut into only a few.
        double full_lease = 0;
        bool may_train = true;  ///< Training samples then come before any others.
        std::uint32_t depth_limit = spp_limit;
        /// When adapting, the depth of the first round and of those by need, if it is less.
        std::uint32_t adapting_depth = spp_limit;
        /// All the samples that there is time for, if there is a deadline.
        double samples_in_time = std::numeric_limits<double>::infinity();
    };

    /// What a worker could do with a sheet.
    struct SheetAppetite {
        SampleRange own;                      ///< The sheet whose maps it holds.
        std::span<const SampleRange> others;  ///< Those that the other workers are busy with.
        std::span<const SampleRange> peers;   ///< Those of them whose workers are not much slower.
        double photons = 0;                   ///< The most that it should trace at once.
        double samples = 0;                   ///< All that it can take before the render ends.
        bool must_take = true;                ///< Even if a map would take it longer than that.
    };

    /// `committed` has one set per tile, or none for an empty picture. Only the first table is ready.
    explicit Ledger(TileGrid grid = {}, std::uint32_t spp = 0, std::vector<RangeSet> committed = {},
                    std::vector<LearningStage> stages = {});

    void set_target(std::uint32_t spp);
    /// Noise is estimated between two counts, so from now on a tile takes at least two spans to its target.
    void allow_for_metering() { metered_ = true; }
    /// Deals by need from now on and, if `level` is above 0, stops each tile when it is that clean.
    void adapt(double level);
    void note_noise(std::uint32_t tile, const TileNoise& noise);

    /// What the present round still offers, after starting another if it offers nothing.
    struct Offer {
        bool training = false, other = false;
    };
    Offer offer(const Appetite& appetite);
    /// At least one span, if anything that the appetite allows is on offer.
    std::vector<Span> claim(const Appetite& appetite);
    /// The sheet that a worker should take its next spans from, or an empty one if it should wait. There is
    /// none at all if the samples on offer need no photons.
    std::optional<SampleRange> choose_sheet(const Appetite& appetite, const SheetAppetite& wish);
    std::vector<Span> claim_from(SampleRange sheet, const Appetite& appetite);
    /// What is not yet committed of `span` will be claimed again, ahead of other work.
    void give_back(const Span& span);
    /// Whether none of it has been committed.
    bool is_missing(const Span& span) const { return committed_[span.tile].count_within(span.samples) == 0; }
    /// False, changing nothing, if any of it was committed before.
    bool commit(const Span& span);
    /// Undoes a commit whose sums never reached the film.
    void revoke(const Span& span);

    /// Whether the next table is needed, and all of its training is committed.
    bool table_due() const;
    /// Call this before building it. Any sample that its stage did without will not train.
    void close_training();
    /// The next table is ready. If it is the `last`, it serves to the end and nothing more trains.
    void open_table(bool last);
    /// Says how many light paths each sample's index has under the newest table.
    void set_photons(std::uint32_t count) { photons_.at(newest_table_) = count; }
    std::uint32_t photons_of(SampleRange sheet) const { return photons_[table_of({0, sheet})]; }
    /// Tables are numbered from 0, the first.
    std::size_t table_of(const Span& span) const { return phases_[phase_of(span)].table; }
    bool trains(const Span& span) const { return phases_[phase_of(span)].trains; }

    const TileGrid& grid() const { return grid_; }
    std::uint64_t samples_in(const Span& span) const {
        return grid_.pixels(span.tile) * span.samples.count();
    }
    std::uint64_t unclaimed() const;
    /// Those of the unclaimed samples whose table is ready.
    std::uint64_t available() const;
    std::uint64_t available_training() const;
    std::uint64_t uncommitted() const;
    std::uint32_t round_end() const { return rounds_.even_end(); }
    bool covers_image() const { return empty_tiles_ == 0; }

private:
    /// A run of sample indices that use one table, and that all train or all do not.
    struct Phase {
        SampleRange range;
        std::size_t table = 0;
        bool trains = false;
        std::deque<std::uint32_t> round;              // the tiles that may have a gap in the present round
        std::int64_t unclaimed = 0, uncommitted = 0;  // below the tiles' targets
        std::int64_t owed = 0;                        // uncommitted, whatever the targets
    };

    bool is_open(const Phase& phase) const { return phase.table <= newest_table_; }
    /// Where the samples end whose tables are ready.
    std::uint32_t open_end() const;
    std::size_t phase_of(const Span& span) const;
    SampleRange range_for(const Phase& phase, std::uint32_t tile) const;
    SampleRange gap_in_round(const Phase& phase, std::uint32_t tile) const;
    SampleRange gap_in_sheet(const Phase& phase, std::uint32_t tile, SampleRange sheet) const;
    SampleRange lowest_gap(const Phase& phase, std::span<const SampleRange> taken) const;
    /// Claims the span, or only its start if the rest must be merged apart.
    void take(Span& span);
    Offer present_offer();
    void start_round(const Appetite& appetite);
    void enqueue(std::uint32_t tile);
    void limit_training(std::uint32_t tile, std::uint32_t end);
    void retarget(std::uint32_t tile);
    /// Adds the tile's part to the phases' totals, or with -1 takes it out before the tile changes.
    void tally(std::uint32_t tile, int sign);

    TileGrid grid_;
    std::vector<LearningStage> stages_;
    std::vector<RangeSet> committed_;
    std::vector<RangeSet> claimed_;  // committed, or in a lease that is still trusted
    std::vector<std::uint32_t> tile_targets_;
    std::vector<std::uint32_t> training_ends_;  // the stages do not wait for a tile's samples beyond this
    std::vector<Phase> phases_;
    std::vector<std::uint32_t> photons_;  // for each table
    Rounds rounds_;
    std::optional<NoiseGoal> goal_;
    std::size_t newest_table_ = 0;
    std::uint32_t target_ = 0;
    std::int64_t empty_tiles_ = 0;
    bool metered_ = false;
};

}  // namespace equilux
