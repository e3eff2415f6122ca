#include "engine/pack/table.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

namespace equilux {
namespace {

/// A table, and what it should hold.
struct Tracked {
    Table table;
    std::vector<float> expected;

    bool is_right() const { return std::ranges::equal(table, expected, {}, &kernel::float4::x); }
};

TEST_CASE("versions of a large table stay apart, and their changes turn one into another") {
    std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
    constexpr std::size_t least_size = 140'000;
    std::vector<Tracked> held(3);
    held[0].table.edit().resize(least_size);
    held[0].expected.resize(least_size);
    held[1] = held[2] = held[0];
    for (int step = 1; step < 80; ++step) {
        Tracked& next = held[random() % held.size()];
        next = held[random() % held.size()];
        const std::size_t size = least_size + random() % 5000, first = random() % (least_size - 3000);
        const auto value = static_cast<float>(step);
        next.table.keep_first(size);
        while (next.table.size() < size) next.table.push_back({value});
        next.expected.resize(size, value);
        std::ranges::fill(next.table.edit(RowRange{first, 3000}), kernel::float4{value});
        std::fill_n(next.expected.begin() + static_cast<std::ptrdiff_t>(first), 3000, value);

        const Tracked& other = held[random() % held.size()];
        REQUIRE(other.is_right());
        std::vector<float> patched = other.expected;
        patched.resize(size);
        for (const auto [start, count] : next.table.changes_since(other.table)) {
            for (std::size_t row = start; row < start + count; ++row) patched[row] = next.table[row].x;
        }
        REQUIRE((patched == next.expected));
    }
}

}  // namespace
}  // namespace equilux
