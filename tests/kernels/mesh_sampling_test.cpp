#include <doctest/doctest.h>

#include <algorithm>

#include "tests/kernels/chi_square.hpp"
#include "tests/kernels/mesh_set.hpp"

namespace equilux::test {
namespace {

std::span<const Quad> some_numbers() {
    return std::span(uniform_numbers()).first(1 << 18);
}

TEST_CASE("a turned sky's samples have the radiance and the density that rays find there") {
    constexpr int width = 12, height = 6, columns = 32, rows = 16;
    EnvironmentMap map{{}, width, height};
    for (int texel = 0; texel < width * height; ++texel)
        map.texels.push_back({1 + static_cast<float>(texel * texel % 23), 1, texel == 12 ? 40.0F : 0});
    MeshSet set;
    set.scene.environment = {{1, 1, 1}, std::make_shared<EnvironmentMap>(map), 250};
    const Transform turn = Placement{.rotation{0, 250, 0}}.transform(), back = turn.inverse();

    std::vector<Quad> middles(1024, {0, 1, 0});
    const auto down_of = [](int bin) { return (std::floor(1.0 * bin / columns) + 0.5) / rows; };
    for (int bin = 0; bin < columns * rows; ++bin)
        middles[bin] =
            to_quad(turn.direction(environment_direction((bin % columns + 0.5) / columns, down_of(bin))));

    for (const auto& probe : probes_of(set)) {
        const std::vector<Quad> samples = probe->run("other_light_samples", {}, some_numbers());
        const std::vector<Quad> seen = probe->run("sky_lookups", {}, std::span(samples).first(4096));
        int unlike = 0;
        for (std::size_t i = 0; i < seen.size(); ++i) {
            unlike += std::abs(seen[i][0] / length(from_quad(samples[i])) - 1) < 1e-3 &&
                              std::abs(seen[i][3] / samples[i][3] - 1) < 1e-3
                          ? 0
                          : 1;
        }
        CHECK(unlike <= 2);  // rounding can cross the edge of a cell

        std::vector<double> counts(columns * rows), chances(counts.size());
        for (const Quad& sample : samples) {
            const auto [x, y, z] = back.direction(from_quad(sample));
            const int column = static_cast<int>((std::atan2(x, -z) / (2 * pi) + 0.5) * columns);
            ++counts.at(static_cast<int>(std::atan2(std::hypot(x, z), y) / pi * rows) * columns +
                        column % columns);
        }
        const std::vector<Quad> stated = probe->run("sky_lookups", {}, middles);
        for (int bin = 0; bin < columns * rows; ++bin) {
            if (stated[bin][3] > 0)
                chances[bin] = 2 * pi * pi * std::sin(pi * down_of(bin)) / (columns * rows * stated[bin][3]);
        }
        CHECK(chi_square(counts, chances));
    }
}

TEST_CASE("a distant triangle's samples are even over it, and state their solid angles") {
    const Vec3 corner{1, 2, -1}, viewpoint{5, -30, 2.5}, to_b{3, 0.5, 1}, to_c{-1, 1, 2},
        area = cross(to_b, to_c);
    const Transform to_weights = Transform{to_b, to_c, area, corner - viewpoint}.inverse();
    MeshSet set(viewpoint);
    set.add(triangle_mesh(corner, corner + to_b, corner + to_c), glowing({1, 1, 1}));
    constexpr int side = 6;
    std::vector<double> chances(side * side);
    for (int bin = 0; bin < side * side; ++bin)
        chances[bin] = std::clamp(side - bin / side - bin % side, 0, 2) / double{side * side};

    const kernel::float4 eye = set.pack().data.eye;
    for (const auto& probe : probes_of(set)) {
        std::vector<double> counts(chances.size());
        double worst = 0;
        for (const Quad& sample :
             probe->run("other_light_samples", {{{eye.x, eye.y, eye.z}}}, some_numbers())) {
            const Vec3 near = from_quad(sample),
                       point = near * (dot(corner - viewpoint, area) / dot(near, area));
            const Vec3 weights = to_weights.point(point);
            ++counts.at(static_cast<int>(weights.x * side) * side + static_cast<int>(weights.y * side));
            const double solid_angle = std::abs(dot(area, point)) / 2 / std::pow(dot(point, point), 1.5);
            worst = std::max({worst, std::abs(sample[3] / solid_angle - 1), std::abs(near.y / point.y - 1)});
        }
        CHECK(worst < 1e-3);
        CHECK(chi_square(counts, chances));
    }
}

}  // namespace
}  // namespace equilux::test
