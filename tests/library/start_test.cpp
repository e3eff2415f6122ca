// A program of its own, because drivers start only once in a process.

#include <cstdlib>

#include <doctest/doctest.h>

#include "library/equilux.hpp"

TEST_CASE("drivers, which set variables, start before any thread of the library's") {
    ::setenv("OCL_ICD_VENDORS", SETTING_DRIVER, 1);
    equilux::Scene scene;
    scene.set_environment({1, 1, 1});
    // Enough for the BVH's builder to start its threads, which stay.
    std::vector<equilux::Point> points;
    std::vector<std::array<std::uint32_t, 3>> triangles;
    for (std::uint32_t i = 0; i < 20'000; ++i) {
        const auto x = static_cast<float>(i);
        points.insert(points.end(), {{x, 0, -3}, {x + 1, 0, -3}, {x, 1, -3}});
        triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
    }
    scene.add_mesh(points, triangles);
    CHECK(render(scene, {.width = 8, .height = 8, .spp = 1}).complete);
    const char* threads = std::getenv("THREADS_AT_START");
    REQUIRE(threads != nullptr);
    CHECK(std::string(threads) == "1");
}
