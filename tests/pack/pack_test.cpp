#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "engine/io/load.hpp"
#include "engine/pack/light_tree.hpp"
#include "engine/pack/rows.hpp"
#include "tests/support/folders.hpp"

namespace equilux::test {
namespace {

std::uint32_t bits_of(float value) {
    return std::bit_cast<std::uint32_t>(value);
}

TEST_CASE("an alias table gives each id its weight") {
    std::vector<double> geometric(1000);
    for (std::size_t i = 0; i < geometric.size(); ++i) geometric[i] = std::pow(1.02, i);
    for (const auto& weights :
         {std::vector{5.0}, std::vector(49, 0.1), {1, 2, 3, 4}, {0, 1e-9, 1e30}, geometric}) {
        std::vector<std::uint32_t> ids(weights.size());
        std::iota(ids.begin(), ids.end(), 7);
        const AliasTable table = make_alias_table(weights, ids);
        REQUIRE(table.rows.size() == weights.size());
        std::vector<double> rows_held(weights.size());
        for (const kernel::float4& row : table.rows) {
            rows_held.at(bits_of(row.y) - 7) += bits_of(row.x) * 0x1p-32;
            rows_held.at(bits_of(row.z) - 7) += 1 - bits_of(row.x) * 0x1p-32;
        }
        const double total = std::reduce(weights.begin(), weights.end());
        for (std::size_t i = 0; i < weights.size(); ++i) {
            CHECK(std::abs(rows_held[i] / static_cast<double>(weights.size()) - weights[i] / total) < 1e-9);
            CHECK(table.chances[i] == static_cast<float>(weights[i] / total));
        }
    }
}

/// The spheres under a child of the BVH. Checks the depth, and that each box holds all of those under it.
std::vector<int> spheres_under(const Tables& tables, int child, int depth = 0) {
    if (child < 0) return {~child};
    REQUIRE(depth < kernel::BVH_DEPTH_LIMIT);
    std::vector<int> found;
    // These are made from the exact nodes, so a fault in either shows here.
    const kernel::CompactNode node = records<kernel::CompactNode>(tables.compact_nodes)[child];
    const auto words = std::bit_cast<std::array<float, 16>>(node);
    for (int slot = 0; slot < 4; ++slot) {
        const auto entry = [&](int side) {
            const auto steps =
                std::bit_cast<std::array<std::uint8_t, 4>>(words[std::array{3, 7, 8, 9, 10, 11}[side]]);
            return words[side / 2] + double{words[4 + side / 2]} * (kernel::BYTE_BIAS + steps[slot]);
        };
        if (entry(0) > entry(1)) continue;
        const std::vector<int> inside =
            spheres_under(tables, std::bit_cast<int>(words[12 + slot]), depth + 1);
        CHECK(std::ranges::all_of(inside, [&](int index) {
            const auto [x, y, z, radius] = tables.spheres.at(index);
            const auto spans = [&, reach = double{radius}](int row, double middle) {
                return entry(row) <= middle - reach && middle + reach <= entry(row + 1);
            };
            return spans(0, x) && spans(2, y) && spans(4, z);
        }));
        found.insert(found.end(), inside.begin(), inside.end());
    }
    return found;
}

Scene box_with(int count, const std::function<Sphere(int)>& make) {
    Scene scene = builtin_scene();
    for (int index = 0; index < count; ++index) scene.spheres.push_back(make(index));
    return scene;
}

Sphere scattered(int index) {
    std::minstd_rand random(index * 7919 + 1);
    std::uniform_real_distribution place(-40.0, 40.0);
    return {{place(random), place(random), place(random)}, 0.01 + index % 5};
}

Sphere coincident(int) {
    return {{1, 2, 3}, 4};
}

/// The worst case for a tree's depth.
Sphere ever_larger(int index) {
    const double size = 1e-3 * std::pow(1.01, index);
    return {{size, 45, 160}, size / 1000};
}

TEST_CASE("every sphere is either listed or in the BVH, once") {
    for (const Scene& scene : {box_with(30, scattered), box_with(3000, scattered), box_with(3000, coincident),
                               box_with(4000, ever_larger)}) {
        const PackedScene packed = pack_scene(scene);
        REQUIRE(packed.features.bvh());
        std::vector<int> found = spheres_under(*packed.tables, static_cast<int>(packed.data.root));
        std::ranges::sort(found);
        std::vector<int> unlisted(scene.spheres.size() - packed.features.listed);
        std::iota(unlisted.begin(), unlisted.end(), packed.features.listed);
        CHECK((found == unlisted));
    }
}

TEST_CASE("moving the camera or a sphere never changes the features") {
    for (Scene scene : {builtin_scene(), box_with(100, scattered)}) {
        const PackedScene first = pack_scene(scene);
        PackedScene packed = first;
        // Inside a ball, outside the walls, and so far off that the anchor must follow.
        for (const Vec3 eye : {Vec3{-26, 20, -18}, {0, 45, 9000}, {1e9, 0, 0}}) {
            scene.camera.eye = eye;
            scene.camera.target = eye + Vec3{0, 0, -10};
            packed = repack_view(scene, packed);
            CHECK(packed.features.definitions() == first.features.definitions());
            CHECK(length(to_vec3(packed.data.eye) + packed.anchor - eye) < 1e-4);
        }
        for (Sphere& sphere : scene.spheres) {
            sphere.centre = scene.camera.eye;
            packed = pack_scene(scene, {.before_edit = &packed, .interactive = true});
            CHECK(packed.features.definitions() == first.features.definitions());
        }
    }
}

TEST_CASE("a small move of the camera shares the tables") {
    Scene scene = builtin_scene();
    const PackedScene before = pack_scene(scene);
    scene.camera.eye.x += 30;
    const PackedScene after = repack_view(scene, before);
    CHECK(after.tables.get() == before.tables.get());
    CHECK(after.data.eye.x == before.data.eye.x + 30);
}

TEST_CASE("emission is scaled to suit the fixed-point sums") {
    for (const float emission : {1e-12F, 0.3F, 12.0F, 1e15F}) {
        Scene scene;
        scene.spheres = {{{0, 0, -5}, 1, {.emission{0, emission, 0}}}};
        const PackedScene packed = pack_scene(scene);
        const float stored = emission_of_sphere(*packed.tables, 0).y;
        CHECK(std::ldexp(stored, packed.exponent) == emission);
        CHECK(stored >= 1);
        CHECK(stored < 0x1p27F);  // a sample may be 32 times that
    }
}

TEST_CASE("the film's unit follows a panorama that is replaced, or taken away") {
    Scene scene;
    scene.environment.colour = {1, 1, 1};
    PackedScene packed = pack_scene(scene);
    for (const int exponent : {-9, -20, 0}) {
        const float peak = std::ldexp(1.0F, exponent);
        const EnvironmentMap map{.width = 2, .height = 1, .texels = {{0, 0, 0}, {0, peak, 0}}};
        scene.environment.map = exponent != 0 ? std::make_shared<EnvironmentMap>(map) : nullptr;
        for (int again = 0; again < 2; ++again) {
            packed = pack_scene(scene, {.before_edit = &packed});
            CHECK(packed.exponent == exponent);
        }
    }
}

TEST_CASE("a target right at the eye spoils neither the film's unit nor the lens") {
    Scene scene = load_scene(source_folder() / "scenes/check/lamps.scn").scene;
    scene.camera = {.target{0, 0, -1}};
    const int usual = pack_scene(scene).exponent;
    for (const double distance : {1e-9, 1e-200}) {
        scene.camera.target.z = -distance;
        const PackedScene packed = pack_scene(scene);
        CHECK(packed.exponent == usual);
        CHECK(std::isfinite(packed.data.inverse_focus_distance));
    }
}

TEST_CASE("the scenes that come with the program load without a warning, and pack") {
    std::size_t most_spheres = 0;
    for (const auto& entry : std::filesystem::directory_iterator(source_folder() / "scenes")) {
        if (entry.path().extension() != ".scn") continue;
        CAPTURE(entry.path().string());
        const LoadedScene loaded = load_scene(entry.path());
        CHECK(loaded.warnings.empty());
        most_spheres = std::max(most_spheres, pack_scene(loaded.scene).tables->spheres.size());
    }
    CHECK(most_spheres > 2000);
}

}  // namespace
}  // namespace equilux::test
