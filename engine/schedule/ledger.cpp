#include "engine/schedule/ledger.hpp"

#include <algorithm>
#include <cmath>

namespace equilux {

namespace {

// A deep span keeps a device's lanes busy and is cheap to merge, but a lease of few tiles is a poor
// measure of its device.
constexpr double ample_depth = 256;
constexpr double fewest_tiles = 12;

}  // namespace

Ledger::Ledger(TileGrid grid, std::uint32_t spp, std::vector<RangeSet> committed)
    : grid_(grid), committed_(std::move(committed)), order_(grid.scattered_order()) {
    committed_.resize(grid.count());
    claimed_ = committed_;
    round_end_ = spp_limit;
    for (const RangeSet& set : committed_) {
        round_end_ = std::min(round_end_, set.count());
        if (set.ranges().empty()) ++empty_tiles_;
    }
    set_target(spp);
}

void Ledger::set_target(std::uint32_t spp) {
    target_ = spp;
    round_end_ = std::min(round_end_, spp);
    unclaimed_ = uncommitted_ = 0;
    for (std::uint32_t tile = 0; tile < grid_.count(); ++tile) {
        unclaimed_ += missing(claimed_[tile], tile);
        uncommitted_ += missing(committed_[tile], tile);
    }
}

std::vector<Span> Ledger::claim(const Appetite& appetite) {
    const double tile_samples = appetite.samples * grid_.count() / static_cast<double>(grid_.pixels());
    const auto most_tiles = static_cast<double>(std::min<std::size_t>(appetite.span_limit, grid_.count()));
    const double depth =
        std::max({tile_samples / most_tiles, std::min(ample_depth, tile_samples / fewest_tiles),
                  appetite.full_lease / tile_pixels / fewest_tiles});

    std::vector<Span> spans;
    double wanted = appetite.samples;
    while (unclaimed_ > 0 && spans.size() < appetite.span_limit) {
        if (round_.empty()) {
            // A shallow last round would cost a launch for every few tiles, so it joins this one.
            const std::uint32_t step = std::max(appetite.round_depth, 1U);
            round_end_ = target_ - round_end_ < step + step / 2 ? target_ : round_end_ + step;
            round_.assign(order_.begin(), order_.end());
        }
        const std::uint32_t tile = round_.front();
        const double room = std::round(wanted / static_cast<double>(grid_.pixels(tile)));
        if (room < 1 && !spans.empty()) break;
        round_.pop_front();

        Span span{tile, claimed_[tile].first_gap(round_end_)};
        if (span.samples.count() == 0) continue;
        // A small remainder would cost a whole span later, so it is taken now.
        const double gap = span.samples.count();
        const double count = std::min(room, gap < 1.25 * depth ? gap : std::ceil(depth));
        span.samples.end = span.samples.first + static_cast<std::uint32_t>(std::clamp(count, 1.0, gap));
        add(claimed_[tile], span, unclaimed_);
        if (claimed_[tile].first_gap(round_end_).count() > 0) round_.push_back(tile);
        wanted -= static_cast<double>(samples_in(span));
        spans.push_back(span);
    }
    return spans;
}

void Ledger::give_back(const Span& span) {
    RangeSet& claimed = claimed_[span.tile];
    unclaimed_ -= missing(claimed, span.tile);
    claimed.remove(span.samples);
    for (const SampleRange done : committed_[span.tile].ranges()) claimed.add(done);
    unclaimed_ += missing(claimed, span.tile);
    round_.push_front(span.tile);
}

bool Ledger::commit(const Span& span) {
    RangeSet& committed = committed_[span.tile];
    if (committed.count_within(span.samples) > 0) return false;
    if (committed.ranges().empty()) --empty_tiles_;
    add(committed, span, uncommitted_);
    add(claimed_[span.tile], span, unclaimed_);
    return true;
}

std::uint64_t Ledger::missing(const RangeSet& set, std::uint32_t tile) const {
    return (target_ - set.count_within({0, target_})) * grid_.pixels(tile);
}

void Ledger::add(RangeSet& set, const Span& span, std::uint64_t& missing_samples) {
    missing_samples -= missing(set, span.tile);
    set.add(span.samples);
    missing_samples += missing(set, span.tile);
}

}  // namespace equilux
