// Curves, points and hair.

#include <cmath>
#include <numbers>

#include "tests/media/scenes.hpp"

namespace equilux::test {
namespace {

struct Strands : Studio {
    Strands() {
        write_file(*this / "rod.obj", "v -3 0 0\nv -1 0 0\nv 1 0 0\nv 3 0 0\nl 1 2 3 4\n");
        write_file(*this / "dot.obj", "v 0.2 0.1 0\n");
        std::string tuft;
        for (int strand = 0; strand < 300; ++strand) {
            for (const double part : {0.0, 0.5, 1.0})
                tuft += fmt::format("v {} {} {}\n", std::sin(7.0 * strand) * (0.3 + part * part),
                                    2 * part - 1, std::cos(3.0 * strand) * (0.3 + part));
            tuft += "l -3 -2 -1\n";
        }
        write_file(*this / "tuft.obj", tuft);
    }
};

const std::string glowing = " colour 0 0 0 specular 0 emission 1 1 1\n";

TEST_CASE_FIXTURE(Strands, "a strand covers its width, however it is placed") {
    const std::string dark = whole_view + in_the_dark;
    CHECK(mean(dark + "curves rod.obj radius 0.1" + glowing) == within(0.005, 0.1));
    CHECK(mean(dark + "curves rod.obj radius 0.1 rotate 30 60 0" + glowing) == within(0.005, 0.1));
    CHECK(mean(dark + "curves rod.obj radius 0.1 scale 1 3 0.5" + glowing) == within(0.005, 0.3));
    CHECK(mean(dark + "curves rod.obj radius 0.3 0" + glowing) == within(0.005, 0.15));
}

TEST_CASE_FIXTURE(Strands, "a strand bends smoothly through its points") {
    // Half way between the middle two of these, the spline is at a height of 0.125.
    write_file(*this / "arch.obj", "v -3 -1 0\nv -1 0 0\nv 1 0 0\nv 3 -1 0\nl 1 2 3 4\n");
    const auto seen_at = [&](double height) {
        return mean(fmt::format("camera 0 {0} 5  0 {0} 0\northographic 0.004\n", height) + in_the_dark +
                        "curves arch.obj radius 0.01" + glowing,
                    {"--spp", "4"});
    };
    CHECK(seen_at(0.125) == within(0.001, 1));
    CHECK(seen_at(0) == 0);
}

TEST_CASE_FIXTURE(Strands, "a strand is shaded as a tube, and a point as a sphere") {
    const std::string sunny = whole_view + in_the_dark + "lamp sun intensity 3 direction 0 -1 -1\n",
                      matte = " colour 0.5 0.5 0.5 specular 0\n";
    std::string tube;
    for (int side = 0; side <= 256; ++side) {
        const double angle = side * std::numbers::pi / 128;
        tube += fmt::format("v -3 {0} {1}\nv 3 {0} {1}\n{2}", 0.5 * std::cos(angle), 0.5 * std::sin(angle),
                            side > 0 ? "f -4 -2 -1 -3\n" : "");
    }
    write_file(*this / "tube.obj", tube);
    const std::string wall = "mesh quad.obj scale 3 rotate 90 0 0 translate 0 0 -0.6" + matte;
    CHECK(worst_block(picture(sunny + wall + "curves rod.obj radius 0.5" + matte),
                      picture(sunny + wall + "mesh tube.obj" + matte)) < 0.01);
    const std::string lit = whole_view + "environment studio\n" + wall,
                      point = lit + "points dot.obj radius 0.25 scale 2",
                      sphere = lit + "sphere 0.5  0.4 0.2 0";
    for (const std::string& material : {matte, clear_glass + "\n"})
        CHECK(worst_block(picture(point + material), picture(sphere + material)) < 0.02);
}

TEST_CASE_FIXTURE(Strands, "hair that absorbs nothing vanishes in a white furnace") {
    for (const char* shader :
         {R"("principled_hair", "parametrization": "absorption", "absorption_coefficient": 0)",
          R"("principled_hair", "colour": 1, "roughness": 0.9, "radial_roughness": 0.05, "coat": 0.7)",
          R"("hair", "colour": 1)", R"("hair", "colour": 1, "component": "transmission", "offset": 0.1)"}) {
        CAPTURE(shader);
        const std::string hair = graph(fmt::format(R"("out": {{"type": {}}})", shader));
        check_colour(picture(joined({whole_view, white_sky, "curves tuft.obj radius 0.01", hair})),
                     {1, 1, 1});
    }
}

TEST_CASE_FIXTURE(Strands, "a lamp lights hair as a glowing mesh of its shape does") {
    const std::string hair = whole_view + in_the_dark + "curves tuft.obj radius 0.01" +
                             graph(R"("out": {"type": "principled_hair", "colour": 0.5})");
    // A glowing point is found only by bounces.
    const double found = mean(hair + "points dot.obj radius 3 translate 4.8 -0.1 0" + glowing);
    CHECK(mean(hair + "lamp sphere radius 3 at 5 0 0 intensity " + std::to_string(9 * std::numbers::pi)) ==
          within(0.015, found));
}

TEST_CASE_FIXTURE(Strands, "Curves Info and Point Info tell where a point is") {
    const auto shown = [&](const std::string& shape, const char* node, const char* output) {
        const std::string nodes = fmt::format(
            R"("info": {{"type": "{}"}}, "out": {{"type": "emission", "colour": "info.{}"}})", node, output);
        return mean("camera 1.5 0 5  1.5 0 0\northographic 0.01\n" + in_the_dark + shape + graph(nodes),
                    {"--spp", "4"});
    };
    const std::string rod = "curves rod.obj radius 0.1", dot = "points dot.obj radius 0.3 translate 1.3 0 1";
    CHECK(shown(rod, "curves_info", "is_strand") == within(0.001, 1));
    CHECK(shown(rod, "curves_info", "length") == within(0.001, 6));
    CHECK(shown(rod, "curves_info", "intercept") == within(0.02, 0.75));
    CHECK(shown(rod, "curves_info", "thickness") == within(0.001, 0.2));
    CHECK(shown(dot, "curves_info", "is_strand") == 0);
    CHECK(shown(dot, "point_info", "radius") == within(0.001, 0.3));
    CHECK(shown(dot, "point_info", "position") == within(0.001, 2.6 / 3));
}

}  // namespace
}  // namespace equilux::test
