#pragma once

#include <cstdint>
#include <vector>

namespace equilux {

/// The sample indices first, first + 1, ... end - 1.
struct SampleRange {
    std::uint32_t first = 0, end = 0;

    std::uint32_t count() const { return end - first; }
    friend bool operator==(const SampleRange&, const SampleRange&) = default;
};

/// A set of sample indices, as sorted ranges that do not touch. A tile has only a few.
class RangeSet {
public:
    void add(SampleRange range);
    void remove(SampleRange range);
    std::uint32_t count_within(SampleRange range) const;
    std::uint32_t count() const { return count_within({0, UINT32_MAX}); }

    /// The lowest run of missing indices below `limit`, from `from` on; empty if there is none.
    SampleRange first_gap(std::uint32_t limit, std::uint32_t from = 0) const;

    const std::vector<SampleRange>& ranges() const { return ranges_; }
    friend bool operator==(const RangeSet&, const RangeSet&) = default;

private:
    std::vector<SampleRange> ranges_;
};

}  // namespace equilux
