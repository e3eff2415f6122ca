// A program of its own, because only a process's first calls meet a runtime that is still starting.

#include <future>
#include <latch>

#include <doctest/doctest.h>

#include "library/equilux.hpp"

TEST_CASE("threads can make their first calls at once, with sessions of their own or with one between them") {
    equilux::Scene scene;
    scene.set_environment({1, 1, 1});
    scene.add_sphere({0, 0, -3}, 1);
    const equilux::RenderOptions options{.width = 40, .height = 8, .spp = 4, .devices{"cpu"}};
    equilux::Session shared;
    std::array<std::future<equilux::Picture>, 6> pictures;
    std::latch start(pictures.size());
    for (std::size_t i = 0; i < pictures.size(); ++i) {
        pictures[i] = std::async(std::launch::async, [&, i] {
            start.arrive_and_wait();
            return i % 2 == 0 ? render(scene, options) : shared.render(scene, options);
        });
    }
    for (const auto& picture : pictures) picture.wait();
    const equilux::Picture expected = render(scene, options);
    for (auto& picture : pictures) CHECK(picture.get().pixels == expected.pixels);
}
