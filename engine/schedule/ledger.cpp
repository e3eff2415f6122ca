#include "engine/schedule/ledger.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace equilux {

namespace {

// A deep span keeps a device's lanes busy and is cheap to merge, but a lease of few tiles is a poor
// measure of its device.
constexpr double ample_depth = 256;
constexpr int fewest_tiles = 12;

}  // namespace

Ledger::Ledger(TileGrid grid, std::uint32_t spp, std::vector<RangeSet> committed,
               std::vector<LearningStage> stages)
    : grid_(grid),
      stages_(std::move(stages)),
      committed_(std::move(committed)),
      tile_targets_(grid.count()),
      training_ends_(grid.count(), UINT32_MAX),
      photons_(stages_.size() + 1) {
    committed_.resize(grid.count());
    claimed_ = committed_;
    std::uint32_t first = 0;
    const auto add_phase = [&](std::uint32_t end, std::size_t table, bool trains) {
        if (end < first) throw std::logic_error("the stages of learning overlap");
        if (end > first || trains) phases_.push_back({{first, end}, table, trains});
        first = end;
    };
    for (std::size_t table = 0; table < stages_.size(); ++table) {
        add_phase(stages_[table].training.first, table, false);
        add_phase(stages_[table].training.end, table, true);
        add_phase(stages_[table].first_use, table, false);
    }
    add_phase(UINT32_MAX, stages_.size(), false);

    std::vector<std::uint32_t> counts;
    for (std::uint32_t tile = 0; tile < grid.count(); ++tile) {
        counts.push_back(committed_[tile].count());
        tally(tile, 1);
    }
    rounds_ = Rounds(grid, counts);
    set_target(spp);
}

void Ledger::set_target(std::uint32_t spp) {
    target_ = spp;
    rounds_.lower_to(spp);
    for (Phase& phase : phases_) phase.round.clear();
    for (const std::uint32_t tile : rounds_.scattered_order()) {
        retarget(tile);
        limit_training(tile, UINT32_MAX);
        enqueue(tile);
    }
}

void Ledger::adapt(double level) {
    rounds_.follow_noise();
    if (level > 0) goal_.emplace(grid_, level, stages_);
    set_target(target_);
}

void Ledger::note_noise(std::uint32_t tile, const TileNoise& noise) {
    rounds_.note(tile, noise);
    if (!goal_) return;
    for (const std::uint32_t changed : goal_->note(tile, noise)) {
        const std::uint32_t before = tile_targets_[changed];
        retarget(changed);
        if (tile_targets_[changed] > before) enqueue(changed);
    }
}

Ledger::Offer Ledger::offer(const Appetite& appetite) {
    for (;;) {
        const Offer found = present_offer();
        if (found.training || found.other || available() == 0) return found;
        start_round(appetite);
    }
}

std::vector<Span> Ledger::claim(const Appetite& appetite) {
    const bool trains = offer(appetite).training && appetite.may_train;
    const auto phase = std::ranges::find_if(phases_, [&](const Phase& each) {
        return is_open(each) && each.trains == trains && !each.round.empty();
    });
    if (phase == phases_.end()) return {};

    const double tile_samples = appetite.samples * grid_.count() / static_cast<double>(grid_.pixels());
    const auto most_tiles = static_cast<double>(std::min<std::size_t>(appetite.span_limit, grid_.count()));
    const double depth =
        std::max({tile_samples / most_tiles,
                  std::min(rounds_.by_need() ? spp_limit : ample_depth, tile_samples / fewest_tiles),
                  appetite.full_lease / tile_pixels / fewest_tiles});

    std::vector<Span> spans;
    double wanted = appetite.samples;
    while (phase->unclaimed > 0 && spans.size() < appetite.span_limit) {
        if (phase->round.empty()) offer(appetite);
        if (phase->round.empty()) break;
        const std::uint32_t tile = phase->round.front();
        const double room = std::round(wanted / static_cast<double>(grid_.pixels(tile)));
        if (room < 1 && !spans.empty()) break;
        phase->round.pop_front();

        Span span{tile, gap_in_round(*phase, tile)};
        if (span.samples.count() == 0) continue;
        // A small remainder would cost a whole span later, so it is taken now.
        const double gap = std::min(span.samples.count(), appetite.depth_limit);
        const double count = std::min(room, gap < 1.25 * depth ? gap : std::ceil(depth));
        span.samples.end = span.samples.first + static_cast<std::uint32_t>(std::clamp(count, 1.0, gap));
        take(span);
        if (gap_in_round(*phase, tile).count() > 0) {
            // By need, a few tiles are finished at a time, so that a deadline leaves few lattices unfinished.
            const std::ptrdiff_t behind = rounds_.by_need() ? fewest_tiles : PTRDIFF_MAX;
            phase->round.insert(phase->round.begin() + std::min(behind, std::ssize(phase->round)), tile);
        }
        wanted -= static_cast<double>(samples_in(span));
        spans.push_back(span);
    }
    return spans;
}

void Ledger::take(Span& span) {
    const std::uint32_t halfway = std::bit_floor(target_ / 2);
    if (metered_ && span.samples.first < halfway) span.samples.end = std::min(span.samples.end, halfway);
    tally(span.tile, -1);
    claimed_[span.tile].add(span.samples);
    tally(span.tile, 1);
}

void Ledger::give_back(const Span& span) {
    RangeSet& claimed = claimed_[span.tile];
    tally(span.tile, -1);
    claimed.remove(span.samples);
    for (const SampleRange done : committed_[span.tile].ranges()) claimed.add(done);
    tally(span.tile, 1);
    phases_[phase_of(span)].round.push_front(span.tile);
}

bool Ledger::commit(const Span& span) {
    if (!is_missing(span)) return false;
    tally(span.tile, -1);
    committed_[span.tile].add(span.samples);
    claimed_[span.tile].add(span.samples);
    tally(span.tile, 1);
    return true;
}

void Ledger::revoke(const Span& span) {
    tally(span.tile, -1);
    committed_[span.tile].remove(span.samples);
    tally(span.tile, 1);
    give_back(span);
}

bool Ledger::table_due() const {
    const auto training = std::ranges::find_if(
        phases_, [&](const Phase& phase) { return phase.trains && phase.table == newest_table_; });
    return training != phases_.end() && unclaimed() > available() && training->owed == 0;
}

void Ledger::close_training() {
    std::vector<std::uint32_t> spared;
    for (std::uint32_t tile = 0; tile < grid_.count(); ++tile) {
        if (training_ends_[tile] != UINT32_MAX) spared.push_back(tile);
    }
    for (const std::uint32_t tile : spared) tally(tile, -1);
    for (Phase& phase : phases_) phase.trains &= !is_open(phase);
    for (const std::uint32_t tile : spared) {
        tally(tile, 1);
        enqueue(tile);
    }
}

void Ledger::open_table(bool last) {
    close_training();
    ++newest_table_;
    if (!last) return;
    for (Phase& phase : phases_) phase.table = std::min(phase.table, newest_table_);
    close_training();
}

std::uint64_t Ledger::unclaimed() const {
    std::int64_t total = 0;
    for (const Phase& phase : phases_) total += phase.unclaimed;
    return total;
}

std::uint64_t Ledger::available() const {
    std::int64_t total = 0;
    for (const Phase& phase : phases_) total += is_open(phase) ? phase.unclaimed : 0;
    return total;
}

std::uint64_t Ledger::available_training() const {
    std::int64_t total = 0;
    for (const Phase& phase : phases_) total += is_open(phase) && phase.trains ? phase.unclaimed : 0;
    return total;
}

std::uint64_t Ledger::uncommitted() const {
    std::int64_t total = 0;
    for (const Phase& phase : phases_) total += phase.uncommitted;
    return total;
}

std::uint32_t Ledger::open_end() const {
    const auto closed = std::ranges::find_if(phases_, [&](const Phase& phase) { return !is_open(phase); });
    return closed == phases_.end() ? UINT32_MAX : closed->range.first;
}

std::size_t Ledger::phase_of(const Span& span) const {
    const auto holds_it = [&](const Phase& phase) { return span.samples.first < phase.range.end; };
    return std::ranges::find_if(phases_, holds_it) - phases_.begin();
}

SampleRange Ledger::range_for(const Phase& phase, std::uint32_t tile) const {
    const auto [first, end] = phase.range;
    return {first, phase.trains ? std::clamp(training_ends_[tile], first, end) : end};
}

SampleRange Ledger::gap_in_round(const Phase& phase, std::uint32_t tile) const {
    return claimed_[tile].first_gap(
        std::min({range_for(phase, tile).end, rounds_.end(tile), tile_targets_[tile]}), phase.range.first);
}

Ledger::Offer Ledger::present_offer() {
    Offer found;
    for (Phase& phase : phases_) {
        while (!phase.round.empty() && gap_in_round(phase, phase.round.front()).count() == 0)
            phase.round.pop_front();
        if (is_open(phase) && !phase.round.empty()) (phase.trains ? found.training : found.other) = true;
    }
    return found;
}

void Ledger::start_round(const Appetite& appetite) {
    Rounds::Bounds bounds{.depth = appetite.round_depth,
                          .adapting_depth = std::min(appetite.round_depth, appetite.adapting_depth),
                          .limit = open_end(),
                          .target = target_,
                          .tile_targets = tile_targets_,
                          .photons = photons_[newest_table_],
                          .samples_in_time = appetite.samples_in_time};
    // A goal stops the clean tiles by itself.
    if (goal_) bounds.samples_in_time = std::numeric_limits<double>::infinity();
    for (const Phase& phase : phases_) {
        if (phase.trains) bounds.even_until = phase.range.end;
    }
    // With only a time limit no bytes are promised, so training need not wait for an empty sky.
    bounds.spares_clean = !goal_ && target_ == spp_limit && bounds.photons == 0;
    // A round of sheets may start before the last one is dealt, and then lists every tile again.
    if (bounds.photons > 0) {
        for (Phase& phase : phases_) phase.round.clear();
    }
    for (const std::uint32_t tile : rounds_.start_next(bounds)) {
        if (!rounds_.by_need() && bounds.photons == 0)
            limit_training(tile, rounds_.is_spared(tile) ? rounds_.end(tile) : UINT32_MAX);
        enqueue(tile);
    }
}

void Ledger::limit_training(std::uint32_t tile, std::uint32_t end) {
    if (training_ends_[tile] == end) return;
    tally(tile, -1);
    training_ends_[tile] = end;
    tally(tile, 1);
}

void Ledger::enqueue(std::uint32_t tile) {
    for (Phase& phase : phases_) {
        if (gap_in_round(phase, tile).count() > 0) phase.round.push_back(tile);
    }
}

void Ledger::retarget(std::uint32_t tile) {
    tally(tile, -1);
    tile_targets_[tile] = goal_ ? std::min(target_, goal_->target(tile)) : target_;
    tally(tile, 1);
}

void Ledger::tally(std::uint32_t tile, int sign) {
    const std::int64_t weight = sign * static_cast<std::int64_t>(grid_.pixels(tile));
    if (committed_[tile].ranges().empty()) empty_tiles_ += sign;
    for (Phase& phase : phases_) {
        const SampleRange range = range_for(phase, tile);
        const SampleRange wanted{range.first, std::clamp(tile_targets_[tile], range.first, range.end)};
        phase.unclaimed += weight * (wanted.count() - claimed_[tile].count_within(wanted));
        phase.uncommitted += weight * (wanted.count() - committed_[tile].count_within(wanted));
        phase.owed += weight * (range.count() - committed_[tile].count_within(range));
    }
}

}  // namespace equilux
