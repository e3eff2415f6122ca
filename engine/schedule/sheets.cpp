// How the Ledger deals samples that need photon maps.
//
// A map serves one sample index in every tile, and each device traces its own. So a worker takes a sheet, a
// few indices across the whole picture, and keeps to it for as many leases as that takes. Two workers trace
// the same map only when one would otherwise be idle, or learning would wait.

#include <algorithm>
#include <cmath>

#include "engine/schedule/ledger.hpp"

namespace equilux {

std::optional<SampleRange> Ledger::choose_sheet(const Appetite& appetite, const SheetAppetite& wish) {
    if (std::ranges::max(photons_) == 0) return std::nullopt;
    const auto is_allowed = [&](const Phase& phase) {
        return is_open(phase) && (appetite.may_train || !phase.trains);
    };
    if (wish.own.count() > 0) {
        const Phase& phase = phases_[phase_of({0, wish.own})];
        const auto has_gap = [&](std::uint32_t tile) {
            return gap_in_sheet(phase, tile, wish.own).count() > 0;
        };
        if (is_allowed(phase) && std::ranges::any_of(phase.round, has_gap)) return wish.own;
    }

    const auto sheet_in = [&](const Phase& phase, SampleRange gap, double share) -> SampleRange {
        const double photons = photons_[phase.table];
        // A sheet that is left unfinished has its maps traced twice.
        if (!wish.must_take && wish.samples < 4 * photons) return {};
        double pixels = 0;
        for (const std::uint32_t tile : phase.round)
            pixels +=
                gap_in_sheet(phase, tile, gap).count() > 0 ? static_cast<double>(grid_.pixels(tile)) : 0;
        const double depth = std::min({wish.photons / photons, std::ceil(wish.samples / pixels),
                                       share * gap.count(), static_cast<double>(appetite.depth_limit)});
        return {gap.first, gap.first + static_cast<std::uint32_t>(std::max(1.0, depth))};
    };
    // The last resort is a part of another's sheet.
    for (const bool shares : {false, false, true}) {
        for (const bool trains : {true, false}) {
            for (const Phase& phase : phases_) {
                if (!is_allowed(phase) || phase.trains != trains) continue;
                const SampleRange any = lowest_gap(phase, {});
                if (any.count() == 0) continue;
                if (photons_[phase.table] == 0) return std::nullopt;
                if (const SampleRange gap = lowest_gap(phase, wish.others); gap.count() > 0)
                    return sheet_in(phase, gap, 1);
                if (const SampleRange gap = lowest_gap(phase, wish.peers); trains && gap.count() > 0)
                    return sheet_in(phase, gap, 1);
                if (shares) return sheet_in(phase, any, 0.5);
            }
        }
        if (shares || rounds_.even_end() >= std::min(target_, open_end())) continue;
        start_round(appetite);
    }
    return SampleRange{};
}

std::vector<Span> Ledger::claim_from(SampleRange sheet, const Appetite& appetite) {
    Phase& phase = phases_[phase_of({0, sheet})];
    std::vector<Span> spans;
    double wanted = appetite.samples;
    for (std::size_t left = phase.round.size(); left > 0 && wanted > 0 && spans.size() < appetite.span_limit;
         --left) {
        const std::uint32_t tile = phase.round.front();
        phase.round.pop_front();
        if (Span span{tile, gap_in_sheet(phase, tile, sheet)}; span.samples.count() > 0) {
            // Only a picture of very few tiles has a sheet deeper than a lease.
            const double room = std::ceil(appetite.samples / static_cast<double>(grid_.pixels(tile)));
            if (room < span.samples.count())
                span.samples.end = span.samples.first + static_cast<std::uint32_t>(room);
            take(spans.emplace_back(span));
            wanted -= static_cast<double>(samples_in(span));
        }
        if (gap_in_round(phase, tile).count() > 0) phase.round.push_back(tile);
    }
    return spans;
}

SampleRange Ledger::gap_in_sheet(const Phase& phase, std::uint32_t tile, SampleRange sheet) const {
    return claimed_[tile].first_gap(
        std::min({range_for(phase, tile).end, rounds_.end(tile), tile_targets_[tile], sheet.end}),
        sheet.first);
}

/// The lowest run of indices that some tile lacks in this round, outside the sheets that are `taken`.
SampleRange Ledger::lowest_gap(const Phase& phase, std::span<const SampleRange> taken) const {
    RangeSet closed;
    for (const SampleRange sheet : taken) {
        if (sheet.count() > 0) closed.add(sheet);
    }
    for (SampleRange run = closed.first_gap(phase.range.end, phase.range.first); run.count() > 0;
         run = closed.first_gap(phase.range.end, run.end)) {
        SampleRange lowest;
        for (const std::uint32_t tile : phase.round) {
            const SampleRange gap = gap_in_sheet(phase, tile, run);
            const bool is_better = lowest.count() == 0 || gap.first < lowest.first ||
                                   (gap.first == lowest.first && gap.end > lowest.end);
            if (gap.count() > 0 && is_better) lowest = gap;
        }
        if (lowest.count() > 0) return lowest;
    }
    return {};
}

}  // namespace equilux
