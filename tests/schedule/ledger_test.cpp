#include "engine/schedule/ledger.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>

#include <doctest/doctest.h>

#include "tests/schedule/property.hpp"

using namespace equilux;
using namespace equilux::test;

namespace {

constexpr int deepest = 96;
using Bits = std::bitset<deepest>;

SampleRange any_range() {
    const int first = any_whole(0, deepest);
    return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(any_whole(first, deepest))};
}

Bits bits_of(SampleRange range) {
    return ~Bits() >> (deepest - range.count()) << range.first;
}

}  // namespace

TEST_CASE("a range set agrees with a set of bits") {
    for_all(200, [] {
        RangeSet set;
        Bits bits;
        for (int step = any_whole(1, 12); step > 0; --step) {
            const SampleRange range = any_range(), probe = any_range();
            const bool removes = one_in(2);
            removes ? set.remove(range) : set.add(range);
            bits = removes ? bits & ~bits_of(range) : bits | bits_of(range);
            expect(set.count_within(probe) == (bits & bits_of(probe)).count());
            expect(set.ranges().size() == (bits & ~(bits << 1)).count());

            std::uint32_t first = 0;
            while (first < probe.end && bits[first]) ++first;
            std::uint32_t end = first;
            while (end < probe.end && !bits[end]) ++end;
            expect(set.first_gap(probe.end) == (first < end ? SampleRange{first, end} : SampleRange{}));
        }
    });
}

TEST_CASE("tiles cover the image, and the scattered order has each once") {
    for_all(100, [] {
        const TileGrid grid{any_whole(1, 500), any_whole(1, 500)};
        std::vector<std::uint32_t> order = grid.scattered_order();
        std::ranges::sort(order);
        std::uint64_t pixels = 0;
        for (std::uint32_t tile = 0; tile < grid.count(); ++tile) {
            const TileRect rect = grid.rect(tile);
            expect(order.at(tile) == tile);
            expect(rect.width > 0 && rect.x + rect.width <= grid.width);
            expect(rect.height > 0 && rect.y + rect.height <= grid.height);
            pixels += grid.pixels(tile);
        }
        expect(pixels == grid.pixels());
    });
}

TEST_CASE("any dozen tiles in a row lie on both sides of the horizon") {
    for (const TileGrid grid : {TileGrid{1024, 768}, TileGrid{1920, 1080}, TileGrid{640, 480}}) {
        const std::vector<std::uint32_t> order = grid.scattered_order();
        const auto is_sky = [&](std::uint32_t tile) { return grid.rect(tile).y >= grid.height / 2; };
        for (auto run = order.begin(); run + 12 <= order.end(); ++run) {
            const auto sky = std::count_if(run, run + 12, is_sky);
            REQUIRE((sky >= 2 && sky <= 10));
        }
    }
}

TEST_CASE("the ledger commits each sample once, from any holes, in any order, as the target moves") {
    for_all(200, [] {
        const TileGrid grid{any_whole(1, 100), any_whole(1, 70)};
        std::vector<RangeSet> resumed(grid.count());
        std::vector<Bits> done(grid.count());
        for (std::uint32_t tile = 0; tile < grid.count(); ++tile) {
            const SampleRange range = one_in(2) ? any_range() : SampleRange{};
            resumed[tile].add(range);
            done[tile] = bits_of(range);
        }
        std::uint32_t target = any_whole(1, deepest);
        Ledger ledger(grid, target, resumed);
        const auto commit = [&](const Span& span) {
            const bool fresh = (done[span.tile] & bits_of(span.samples)).none();
            expect(ledger.commit(span) == fresh);
            if (fresh) done[span.tile] |= bits_of(span.samples);
            if (!fresh) ledger.give_back(span);
        };
        std::vector<Span> out;
        for (int step = any_whole(0, 30); step > 0; --step) {
            const std::uint32_t depth = any_whole(1, 40);
            for (const Span& span : ledger.claim({any_scale(1, 1e5), 3, depth})) out.push_back(span);
            if (one_in(10)) ledger.set_target(target = any_whole(1, deepest));
            if (out.empty()) continue;
            const auto chosen = out.begin() + any_whole(0, static_cast<int>(out.size()) - 1);
            if (one_in(3)) {
                ledger.give_back(*chosen);
            } else {
                commit(*chosen);
                out.erase(chosen);
            }
        }
        std::ranges::for_each(out, commit);

        std::uint64_t missing = 0;
        for (std::uint32_t tile = 0; tile < grid.count(); ++tile)
            missing += (~done[tile] & bits_of({0, target})).count() * grid.pixels(tile);
        expect(ledger.uncommitted() == missing && ledger.unclaimed() == missing);
        while (ledger.unclaimed() > 0) std::ranges::for_each(ledger.claim({1e4, 3, 8}), commit);
        for (const Bits& bits : done) expect((~bits & bits_of({0, target})).none());
        expect(ledger.uncommitted() == 0);
    });
}
