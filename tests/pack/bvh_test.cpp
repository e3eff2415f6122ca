#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "engine/pack/bvh_nodes.hpp"
#include "engine/pack/rows.hpp"
#include "engine/pack/triangle_splitting.hpp"

namespace equilux::test {
namespace {

/// Large triangles that cross each other, with many corners on the planes that a builder splits by.
Tables tangle(std::minstd_rand& random, std::size_t count) {
    const float scale = random() % 2 == 0 ? 1 : 3.65e12F;
    const auto coordinate = [&] {
        const auto step = static_cast<float>(random() % 3 == 0 ? random() % 9 : random() % 3 * 4);
        return scale * (step / 4 - 1);
    };
    const auto corner = [&] { return kernel::float4{coordinate(), coordinate(), coordinate(), 0}; };
    Tables tables;
    for (std::size_t i = 0; i < count; ++i)
        append(tables.triangles, kernel::Triangle{corner(), corner(), corner()});
    return tables;
}

TEST_CASE("spatial splits leave no leaf empty and no triangle out") {
    std::minstd_rand random(1);
    for (int trial = 0; trial < 2000; ++trial) {
        CAPTURE(trial);
        std::vector<std::uint32_t> triangles(5 + random() % 24);
        std::iota(triangles.begin(), triangles.end(), 0);
        Tables tables = tangle(random, triangles.size());
        build_triangle_tree(triangles, BuildEffort::Thorough, tables);
        std::set<int> found{-1};
        for (const kernel::TriangleLeaf& leaf : records<kernel::TriangleLeaf>(tables.leaves)) {
            REQUIRE(leaf.ids[0] >= 0);
            found.insert(std::begin(leaf.ids), std::end(leaf.ids));
        }
        REQUIRE(found.size() == triangles.size() + 1);
    }
}

TEST_CASE("the pieces of a split triangle cover it, within the allowance") {
    std::minstd_rand random(2);
    std::vector<std::uint32_t> triangles(200);
    std::iota(triangles.begin(), triangles.end(), 0);
    const Tables tables = tangle(random, triangles.size());
    std::multimap<std::uint32_t, Box> pieces;
    split_triangles(triangles, tables,
                    [&](const Box& box, std::uint32_t index) { pieces.emplace(index, padded(box)); });
    CHECK(pieces.size() > 230);
    CHECK(pieces.size() <= 260);
    for (const std::uint32_t index : triangles) {
        const kernel::Triangle& triangle = records<kernel::Triangle>(tables.triangles)[index];
        const Vec3 a = to_vec3(triangle.a), b = to_vec3(triangle.b), c = to_vec3(triangle.c);
        for (int step = 0; step < 121; ++step) {
            const auto [u, v] = std::div(step, 11);
            const Float3 point = to_float3(a + ((b - a) * (10 - v) + (c - a) * v) * (u / 100.0));
            const auto [first, last] = pieces.equal_range(index);
            REQUIRE(std::any_of(first, last, [&](const auto& piece) {
                return !piece.second.within({point, point}).empty();
            }));
        }
    }
}

}  // namespace
}  // namespace equilux::test
