// Limits on paths, clamps and the sensor, against answers that can be worked out.

#include <fmt/core.h>

#include "tests/light/studio.hpp"

namespace equilux::test {
namespace {

const std::string glowing_room =
                      "camera 0 0 0  0 0 -1\nmaxdepth 40\nlighting physical\nmesh box.obj colour 0.5 0.5 0.5 "
                      "emission 1 1 1 ",
                  white_surroundings = "environment colour 1 1 1\n";
const Words few{"--spp", "32"};

TEST_CASE_FIXTURE(Studio, "a bounce past the limit of its own kind only finds light") {
    // Each bounce adds half as much as the last.
    for (const auto& [surface, own, other] :
         {std::tuple{"specular 0", "--diffuse-bounces", "--glossy-bounces"},
          {"kind mirror", "--glossy-bounces", "--diffuse-bounces"}}) {
        const std::string room = glowing_room + surface;
        CHECK(mean(room, {"--spp", "32", own, "0"}) == within(0.01, 1.5));
        CHECK(mean(room, {"--spp", "32", own, "1"}) == within(0.01, 1.75));
        CHECK(mean(room, {"--spp", "32", other, "0"}) == within(0.01, 2));
    }
}

TEST_CASE_FIXTURE(Studio, "rays and shadow rays cross as many sheets as their limit allows") {
    const std::string sheer = graph(R"("out": {"type": "transparent"})"),
                      glass = clear_glass + " specular 0 solid no\n";
    for (const auto& [surface, option] :
         {std::pair{sheer, "--transparent-bounces"}, {glass, "--transmission-bounces"}}) {
        std::string below, above;
        for (const int height : {1, 2, 3}) {
            below += fmt::format("mesh quad.obj scale 8 translate 0 -{} 0{}", height, surface);
            above += fmt::format("mesh quad.obj scale 8 translate 0 {} 0{}", height, surface);
        }
        const std::string seen = joined({from_above, white_surroundings, below}),
                          lit = joined(
                              {from_above, in_the_dark, grey_floor, above, "lamp sun intensity 6.2832\n"});
        CHECK(mean(seen, {"--spp", "4", option, "2"}) == within(0.01, 1));
        CHECK(mean(seen, {"--spp", "4", option, "1"}) == 0);
        CHECK(mean(lit, {"--spp", "4", option, "3"}) == within(0.01, 1));
        CHECK(mean(lit, {"--spp", "4", option, "2"}) == 0);
    }
}

TEST_CASE_FIXTURE(Studio, "each kind of caustic can be left out") {
    const std::string under_water = pond + in_the_dark + low_sun + "5\n";
    CHECK(mean(under_water + "nocaustics reflective", few) > 0.1);
    // What the water reflects back is no longer a diffuse ray, and may still get out.
    CHECK(mean(under_water + "nocaustics refractive", few) < 0.005);
    CHECK(mean(under_water + "nocaustics refractive reflective", few) == 0);
    // The floor has the sun once by itself, and once more by the wall.
    const std::string open = from_above + in_the_dark + grey_floor + low_sun + "20\n",
                      mirrored = open + "mesh quad.obj scale 8 rotate 0 0 90 translate 1.1 0 0" +
                                 bright_mirror + "\n";
    const double alone = mean(open, few);
    CHECK(mean(mirrored + "nocaustics reflective", few) == within(0.01, alone));
    CHECK(mean(mirrored + "nocaustics refractive") == within(0.03, 2 * alone));
}

TEST_CASE_FIXTURE(Studio, "the direct clamp comes before the film's exposure") {
    const std::string panel =
        from_above + "mesh quad.obj scale 8 colour 0 0 0 specular 0 emission 10 10 10\n";
    CHECK(mean(panel + "clamp 1", {"--spp", "1", "--film-exposure", "0.3"}) == within(1e-4, 3));
    CHECK(mean(panel + "clamp 0 2\nfilmexposure 3", {"--spp", "1"}) == within(1e-4, 6));
}

TEST_CASE_FIXTURE(Studio, "a pixel filter spreads an edge by its own integral") {
    const std::string half = from_above + in_the_dark +
                             "mesh quad.obj scale 8 translate 8 0 0 colour 0 0 0 specular 0 emission 1 1 1\n";
    for (const auto& [filter, beyond] :
         {std::pair{"box", 0.0}, {"gaussian", 0.1587}, {"blackman-harris", 0.1893}}) {
        const Image image = picture(half, {"--filter", filter, "--filter-width", "2"});
        const auto column = [&](std::size_t x) {
            double sum = 0;
            for (std::size_t y = 0; y < 24; ++y) sum += image.values[3 * (24 * y + x)] / 24;
            return sum;
        };
        CHECK(std::abs(column(11) - beyond) < 0.003);
        CHECK(std::abs(column(12) - (1 - beyond)) < 0.003);
    }
}

TEST_CASE_FIXTURE(Studio, "a light that one kind of lobe does not see gives exactly the other's light") {
    const auto lit = [&](const std::string& floor, const char* rule) {
        return mean(
            joined({from_above, in_the_dark, "mesh quad.obj scale 8", floor,
                    "mesh quad.obj scale 2 translate 0 2 0 colour 0 0 0 specular 0 emission 1 1 1 ", rule}),
            {"--spp", "64"});
    };
    const std::string diffuse = R"("type": "diffuse", "colour": 0.5)",
                      glossy = R"("type": "glossy", "colour": 0.3, "roughness": 0.3)";
    const std::string both =
        graph(joined({R"("a": {)", diffuse, R"(}, "b": {)", glossy,
                      R"(}, "out": {"type": "add_shader", "shader": "a", "shader2": "b"})"}));
    CHECK(lit(both, "glossy_visible no") ==
          within(0.01, lit(graph(joined({R"("out": {)", diffuse, "}"})), "")));
    CHECK(lit(both, "diffuse_visible no") ==
          within(0.01, lit(graph(joined({R"("out": {)", glossy, "}"})), "")));
}

TEST_CASE_FIXTURE(Studio,
                  "rules take nothing from other lights through glass, nor count their own light twice") {
    const std::string lid = "mesh quad.obj scale 2 translate 0 4 0 colour 0 0 0 specular 0 emission 3 3 3",
                      ruled = lid + " glossy_visible no\n",
                      lens = from_above + in_the_dark + grey_floor + "sphere 1 0 1.7 0" + clear_glass +
                             "\nlamp point intensity 4 at 0 3.5 0\n",
                      pane = from_above + in_the_dark + grey_floor +
                             "mesh quad.obj scale 8 translate 0 1 0 specular 0 solid no" + clear_glass +
                             "\nlamp sun intensity 1 direction 1 -1 0\n";
    for (const std::string& scene : {lens, pane}) {
        const Words options{"--spp", "128", "--light-paths", "always"};
        CHECK(mean(scene + ruled, options) == within(0.03, mean(scene + lid, options)));
    }
}

TEST_CASE_FIXTURE(Studio, "a glowing thing that diffuse bounces do not see gives them no light") {
    const std::string roofed = from_above + in_the_dark + grey_floor +
                               "mesh quad.obj translate 0 2 0 colour 0 0 0 specular 0 emission 9 9 9";
    CHECK(mean(roofed + " glossy_visible no", few) == within(0.01, mean(roofed, few)));
    CHECK(mean(roofed + " diffuse_visible no", few) == 0);
}

}  // namespace
}  // namespace equilux::test
