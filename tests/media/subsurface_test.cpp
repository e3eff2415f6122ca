// The random walk under a surface, against the albedo that it is asked for and a medium that is its twin.

#include <cmath>
#include <random>

#include "tests/media/scenes.hpp"

namespace equilux::test {
namespace {

const std::string white_wax = " colour 1 1 1 roughness 0.3 subsurface 0.8 subsurface_radius 2 0.5 0.1\n";

TEST_CASE_FIXTURE(Studio, "white skin vanishes in a white furnace, on any mesh") {
    // Two boxes in one mesh, each partly inside the other.
    std::string boxes = read_file(*this / "box.obj");
    for (const int corner : {0, 1, 2, 3, 4, 5, 6, 7})
        boxes += fmt::format("v {} {} {}\n", (corner & 1) * 2, (corner & 2), (corner & 4) / 2);
    write_file(
        *this / "two.obj",
        boxes + "f 9 11 12 10\nf 13 14 16 15\nf 9 10 14 13\nf 11 15 16 12\nf 9 13 15 11\nf 10 12 16 14\n");
    for (const char* shape : {"mesh ball.obj", "sphere 1  0 0 0", "mesh quad.obj rotate 90 0 0",
                              "mesh two.obj scale 0.5 rotate 20 30 0"}) {
        CAPTURE(std::string(shape));
        check_colour(picture(joined({whole_view, white_sky, shape, white_wax}), {"--spp", "64"}), {1, 1, 1});
    }
    for (const char* method : {"burley", "random_walk", "random_walk_skin"}) {
        CAPTURE(method);
        const std::string skin = graph(fmt::format(
            R"("out": {{"type": "subsurface", "falloff": "{}", "colour": 1, "scale": 1, "radius": [1, 0.3, 0], "anisotropy": 0.6}})",
            method));
        check_colour(picture(joined({whole_view, white_sky, "mesh ball.obj", skin}), {"--spp", "64"}),
                     {1, 1, 1});
    }
}

TEST_CASE_FIXTURE(Studio, "a thick, flat subsurface has the colour that it is given") {
    for (const char* shape : {"mesh box.obj scale 20", "mesh quad.obj scale 20"}) {
        check_colour(
            picture(joined({narrow_view, white_sky, shape,
                            " colour 0.9 0.5 0.1 specular 0 subsurface 1 subsurface_radius 0.2 1 0.5\n"})),
            {0.9, 0.5, 0.1}, 0.02);
    }
}

/// Of light that enters by the cosine, by following it with nothing but the definitions.
double slab_transmittance(double depth, double albedo) {
    constexpr int walks = 400'000;
    std::mt19937 random(1);
    const auto next = [&] { return (static_cast<double>(random()) + 0.5) * 0x1p-32; };
    double through = 0;
    for (int walk = 0; walk < walks; ++walk) {
        double place = -std::sqrt(next()) * std::log(next()), weight = 1;
        for (; place > 0 && place < depth; weight *= albedo) place -= (2 * next() - 1) * std::log(next());
        through += place > 0 ? weight : 0;
    }
    return through / walks;
}

TEST_CASE_FIXTURE(Studio, "light comes through a thin subsurface as it does through the same medium") {
    // A colour of 0.5 is an albedo of 0.9117, and a radius of 4 pi a free path of 1.
    CHECK(mean(narrow_view + in_the_dark +
               "mesh quad.obj scale 1e4 translate 0 -1.01 0 colour 0 0 0 specular 0 emission 1 1 1\n"
               "mesh box.obj scale 300 1 300 colour 0.5 0.5 0.5 specular 0 subsurface 1"
               " subsurface_radius 12.566 12.566 12.566\n") == within(0.015, slab_transmittance(2, 0.9117)));
}

TEST_CASE_FIXTURE(Studio, "light spreads under a surface into a shadow, each colour by its radius") {
    const Image image = picture("camera 0.15 0.5 0  0.15 0 0\northographic 0.02\nnear 0\n" + in_the_dark +
                                "lamp sun intensity 3 direction 0 -1 0\n" +
                                "mesh quad.obj translate 1 1 0 colour 0 0 0 specular 0\n" +
                                "mesh box.obj translate 0 -1 0 colour 0.8 0.8 0.8 specular 0 subsurface 1 "
                                "subsurface_radius 1 0.01 0\n");
    std::array<double, 3> sums{};
    for (std::size_t index = 0; index < image.values.size(); ++index)
        sums.at(index % 3) += image.values[index];
    CHECK(sums[0] > 0.05 * 24 * 24);
    CHECK(sums[1] + sums[2] < 0.01 * sums[0]);
}

}  // namespace
}  // namespace equilux::test
