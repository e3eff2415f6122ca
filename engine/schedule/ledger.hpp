#pragma once

#include <deque>
#include <vector>

#include "engine/schedule/lease.hpp"
#include "engine/schedule/tiles.hpp"

namespace equilux {

/// Knows which samples are done and which are out, and sees that each is committed exactly once.
/// It deals the tiles in rounds, so that the whole image advances together; a round is not a barrier.
class Ledger {
public:
    struct Appetite {
        double samples = 0;
        std::size_t span_limit = 1;
        std::uint32_t round_depth = 1;  ///< In samples per pixel, should a new round have to start.
        /// Where spans are costly: they are as deep as if that many samples were cut into only a few.
        double full_lease = 0;
    };

    /// `committed` has one set per tile, or none for an empty picture.
    explicit Ledger(TileGrid grid = {}, std::uint32_t spp = 0, std::vector<RangeSet> committed = {});

    void set_target(std::uint32_t spp);

    /// At least one span, if any sample is unclaimed.
    std::vector<Span> claim(const Appetite& appetite);
    /// What is not yet committed of `span` will be claimed again, ahead of other work.
    void give_back(const Span& span);
    /// False, changing nothing, if any of it was committed before.
    bool commit(const Span& span);

    const TileGrid& grid() const { return grid_; }
    std::uint64_t samples_in(const Span& span) const {
        return grid_.pixels(span.tile) * span.samples.count();
    }
    std::uint64_t unclaimed() const { return unclaimed_; }
    std::uint64_t uncommitted() const { return uncommitted_; }
    std::uint32_t round_end() const { return round_end_; }
    bool covers_image() const { return empty_tiles_ == 0; }

private:
    std::uint64_t missing(const RangeSet& set, std::uint32_t tile) const;
    void add(RangeSet& set, const Span& span, std::uint64_t& missing_samples);

    TileGrid grid_;
    std::vector<RangeSet> committed_;
    std::vector<RangeSet> claimed_;  // committed, or in a lease that is still trusted
    std::vector<std::uint32_t> order_;
    std::deque<std::uint32_t> round_;  // the tiles that may have a gap below round_end_
    std::uint32_t target_ = 0;
    std::uint32_t round_end_ = 0;
    std::uint32_t empty_tiles_ = 0;
    std::uint64_t unclaimed_ = 0;
    std::uint64_t uncommitted_ = 0;
};

}  // namespace equilux
