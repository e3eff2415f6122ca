#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "engine/pack/rows.hpp"
#include "tests/kernels/chi_square.hpp"
#include "tests/kernels/embree_scene.hpp"
#include "tests/kernels/mesh_set.hpp"

namespace equilux::test {
namespace {

/// With ball_mesh(26), enough copies that they become instances.
const std::vector<Placement> places{{.position{0.3, 0.1, -0.2}},
                                    {{-1, 1, 1}, {10, 20, 30}, {2.5, 0, 0}},
                                    {{0.4, 1.5, 0.9}, {70, -40, 5}, {-2.4, 0.3, 0.2}},
                                    {{1.2, -0.5, 0.8}, {0, 45, 45}, {0, 2.4, 0}},
                                    {{0.7, 0.7, 0.7}, {0, 90, 0}, {0, -2.2, 0.5}}};

/// Packed positions are relative to the eye.
MeshSet unshifted_set() {
    MeshSet set(Vec3{});
    set.scene.camera.target = {0, 0, -1};
    return set;
}

bool has_instances(const PackedScene& packed) {
    return !records<kernel::Instance>(packed.tables->instances).empty();
}

/// A point of the cube from -1 to 1.
Vec3 random_point(std::size_t index) {
    return from_quad(uniform_numbers()[index]) * 2 - Vec3{1, 1, 1};
}

TEST_CASE("random rays meet what Embree's do") {
    MeshSet set = unshifted_set();
    set.add(ball_mesh(26), {}, places).add(square_mesh(), {}, {{{4, 1, 4}, {}, {0, -3, 0}}});
    std::size_t next = 0;
    for (int loose = 0; loose < 600; ++loose, next += 3) {
        const Vec3 corner = random_point(next) * 4;
        set.add(triangle_mesh(corner, corner + random_point(next + 1) * 2,
                              corner + random_point(next + 2) * std::ldexp(2, -loose % 8)),
                {});
    }
    REQUIRE(has_instances(set.pack()));
    const EmbreeScene embree(set.model, {});
    const auto& probes = probes_of(set);

    int rays = 0, hits = 0, unlike = 0;
    for (int start = 0; start < 32; ++start) {
        const Quad origin = to_quad(random_point(next++) * 3, start % 2 == 0 ? 1e30 : 2.5);
        std::vector<Quad> directions{
            {1, 0, 0}, {0, -1, 0}, {-0.0F, 0, 1}, {0.6F, 0, -0.8F}, {0, -0.6F, 0.8F}};
        while (directions.size() < 2048) directions.push_back(to_quad(unit(random_point(next++))));
        for (const auto& probe : probes) {
            const std::vector<Quad> nearest = probe->run("ray_hits", {origin}, directions);
            const std::vector<Quad> any = probe->run("ray_hits", {origin, {1}}, directions);
            for (std::size_t i = 0; i < directions.size(); ++i, ++rays) {
                const float distance = embree.distance(origin, directions[i]);
                const Vec3 point =
                    distance < 0 ? Vec3{} : from_quad(origin) + from_quad(directions[i]) * distance;
                const bool same =
                    std::abs(nearest[i][3] - distance) < 2e-4 && length(from_quad(nearest[i]) - point) < 1e-3;
                hits += distance < 0 ? 0 : 1;
                unlike += same && (any[i][3] < 0) == (distance < 0) ? 0 : 1;
            }
        }
    }
    CHECK(hits > rays / 4);
    CHECK(unlike <= rays / 20'000);  // rounding decides a ray that grazes an edge
}

TEST_CASE("no ray slips between the triangles of a closed mesh") {
    const Mesh ball = ball_mesh(26);
    std::vector<Vec3> targets;
    for (const Triangle& triangle : ball.triangles) {
        for (int edge = 0; edge < 3; ++edge) {
            const Vec3 from = to_vec3(ball.positions[triangle.corners[edge]]),
                       to = to_vec3(ball.positions[triangle.corners[(edge + 1) % 3]]);
            targets.push_back(edge == 0 ? from : from + (to - from) * uniform_numbers()[targets.size()][0]);
        }
    }
    targets.resize(8192, {0, 1, 0});
    const std::vector<Placement> plain{{}}, remote{{{1, 2, 3}, {10, 20, 30}, {900, -2000, 300}}},
        tiny{{{1e-9, 1e-9, 1e-9}}}, huge{{{1e14, 1e14, 1e14}}};
    for (const std::vector<Placement>& copies : {plain, remote, tiny, huge, places}) {
        const auto& probes = probes_of(unshifted_set().add(ball, {}, copies));
        for (const Placement& copy : copies) {
            const Transform place = copy.transform();
            for (const Vec3 inside : {Vec3{}, {0.3, -0.5, 0.6}}) {
                const Quad origin = to_quad(place.point(inside), 1e30);
                std::vector<Quad> directions;
                directions.reserve(targets.size());
                for (const Vec3 target : targets)
                    directions.push_back(to_quad(unit(place.point(target) - from_quad(origin))));
                for (const auto& probe : probes) {
                    const auto stopped = std::ranges::count_if(
                        probe->run("ray_hits", {origin}, directions),
                        [&](const Quad& hit) { return hit[3] > 0 && hit[3] < 6 * std::abs(copy.scale.x); });
                    CHECK_MESSAGE(stopped == std::ssize(targets), "scale ", copy.scale.x);
                }
            }
        }
    }
}

TEST_CASE("a long, thin triangle does not shade itself") {
    const Vec3 length{3, 1, 4}, width{2e-4, 0, -1e-4};
    MeshSet set({0.2, 0.5, 0.4});
    set.add(triangle_mesh(length * -1 - width, length * -1 + width, length), matte({1, 1, 1})).under_sky();
    set.scene.camera.field_of_view = 5;
    set.scene.max_depth = 1;
    CHECK(set.shows({1, 1, 1}));
}

TEST_CASE("mirrored and stretched instances look like copies, on every build") {
    MeshSet instanced({1, 2, 8}), copied({1, 2, 8});
    const MeshMaterial glass{.roughness = 0.3F,
                             .transmission = 0.6F,
                             .colour_texture{0},
                             .normal_texture{.image = 0, .u_row{3, 0, 0}}};
    // Stretching comes before interpolation in a copy and after it in an instance; on a fine mesh they agree.
    Mesh ball = ball_mesh(26);
    ball.normals = ball.positions;
    instanced.add(ball, glass, places);
    for (const Placement& place : places) copied.add(ball, glass, {place});
    for (MeshSet* set : {&instanced, &copied}) {
        set->under_sun({1, 2, 1})
            .under_sky({0.2F, 0.3F, 0.4F})
            .texture({2, 1, {{200, 160, 255, 255}, {90, 170, 240, 255}}});
        set->scene.max_depth = 4;
    }
    const PackedScene with_instances = instanced.pack(), with_copies = copied.pack();
    REQUIRE(has_instances(with_instances));
    REQUIRE_FALSE(has_instances(with_copies));

    const auto expected = render_tile(all_builds().front(), with_copies, 4);
    const auto& red_albedo = expected[kernel::COLOUR_CHANNELS + 1];
    CHECK(std::ranges::count(red_albedo, 0.0) < tile_pixels * 3 / 4);
    for (const Build& build : all_builds()) {
        const auto found = render_tile(build, with_instances, 4);
        for (std::size_t channel = 0; channel < found.size(); ++channel) {
            const int unlike = std::transform_reduce(
                found[channel].begin(), found[channel].end(), expected[channel].begin(), 0, std::plus{},
                [](double a, double b) { return std::abs(a - b) < 2e-3 ? 0 : 1; });
            // Rounding turns about one path in 150 aside, since they bounce about inside the glass.
            CHECK_MESSAGE(unlike <= 40, build.name, ", channel ", channel);
        }
    }
}

}  // namespace
}  // namespace equilux::test
