#include "engine/schedule/range_set.hpp"

#include <algorithm>

namespace equilux {

void RangeSet::add(SampleRange range) {
    if (range.count() == 0) return;
    const auto first = std::ranges::lower_bound(ranges_, range.first, {}, &SampleRange::end);
    const auto last = std::ranges::upper_bound(ranges_, range.end, {}, &SampleRange::first);
    if (first != last) range = {std::min(range.first, first->first), std::max(range.end, (last - 1)->end)};
    ranges_.insert(ranges_.erase(first, last), range);
}

void RangeSet::remove(SampleRange range) {
    std::vector<SampleRange> kept;
    for (const SampleRange held : ranges_) {
        if (held.first < range.first) kept.push_back({held.first, std::min(held.end, range.first)});
        if (held.end > range.end) kept.push_back({std::max(held.first, range.end), held.end});
    }
    if (range.count() > 0) ranges_ = std::move(kept);
}

std::uint32_t RangeSet::count_within(SampleRange range) const {
    std::uint32_t total = 0;
    for (const SampleRange held : ranges_) {
        const std::uint32_t first = std::max(held.first, range.first), end = std::min(held.end, range.end);
        if (first < end) total += end - first;
    }
    return total;
}

SampleRange RangeSet::first_gap(std::uint32_t limit, std::uint32_t from) const {
    auto next = std::ranges::upper_bound(ranges_, from, {}, &SampleRange::end);
    const std::uint32_t first = next != ranges_.end() && next->first <= from ? (next++)->end : from;
    const std::uint32_t end = next != ranges_.end() ? std::min(next->first, limit) : limit;
    return first < end ? SampleRange{first, end} : SampleRange{};
}

}  // namespace equilux
