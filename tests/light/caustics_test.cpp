// Light that comes by way of glass and mirrors, against answers that can be worked out and against camera
// paths alone.

#include <numbers>

#include <nlohmann/json.hpp>

#include "tests/light/studio.hpp"

namespace equilux::test {
namespace {

// By Fresnel's equations, with the light that the surface traps.
constexpr double pond_radiance = 0.3073;

const std::string bulb = "lamp point intensity 4 at 0 1.5 0",
                  lit_floor = from_above + in_the_dark + grey_floor;

TEST_CASE_FIXTURE(Studio, "a sun of any width lights a floor under water evenly, and as Fresnel says") {
    for (const char* angle : {"0", "0.53", "10"}) {
        CAPTURE(angle);
        const Image image = picture(joined({pond, in_the_dark, low_sun, angle}));
        CHECK(mean_of(image) == within(0.025, pond_radiance));
        CHECK(unevenness(image) < 0.06);
    }
    CHECK(mean(pond + in_the_dark + low_sun + "0", {"--no-learning"}) == within(0.025, pond_radiance));
    CHECK(mean(pond + in_the_dark + low_sun + "0", {"--light-paths", "never"}) < 0.01);
}

TEST_CASE_FIXTURE(Studio, "so does the sun of a panorama") {
    // One texel of 2^14, a seventh of the way from the zenith.
    constexpr std::size_t width = 512, height = 256, row = 35;
    std::string texels(4 * width * height, 0);
    texels.replace(4 * (row * width + 100), 4, "\x80\x80\x80\x8f");
    write_file(*this / "sun.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 256 +X 512\n" + texels);
    const std::string sky = "environment file sun.hdr\n";
    const double dry = mean(from_above + grey_floor + sky);
    const Image wet = picture(pond + sky);
    CHECK(mean_of(wet) / dry == within(0.025, pond_radiance / (0.5 * 3 * 0.90631 / std::numbers::pi)));
    CHECK(unevenness(wet) < 0.06);
}

TEST_CASE_FIXTURE(Studio, "a noise level is not reached before the sun is found") {
    for (const char* seed : {"1", "2", "3"}) {
        CHECK(mean(joined({pond, in_the_dark, low_sun, "0.53"}),
                   {"--noise", "0.02", "--spp", "8192", "--seed", seed}) == within(0.03, pond_radiance));
    }
    // With no light paths these pixels stay black for long, and must not pass for clean.
    picture(pond + in_the_dark + low_sun + "0.01",
            {"--noise", "0.01", "--spp", "8192", "--light-paths", "never", "--report", "report.json"});
    CHECK(nlohmann::json::parse(read_file(*this / "report.json")).at("spp") >= 1024);
}

TEST_CASE_FIXTURE(Studio, "all of a lamp's light gets out of a ball of glass") {
    const Image bare = picture(lit_floor + bulb);
    const std::string ball = "sphere 0.3 0 1.5 0" + clear_glass;
    for (const std::string& glass :
         {ball, std::string("sphere 0.3 0 1.5 0 colour 1 1 1 transmission 1 roughness 0.1"),
          std::string("sphere 0.3 0 1.5 0  0 0 0  2  1 1 1  1.5 0 0"),
          "mesh ball.obj scale 0.3 translate 0 1.5 0" + clear_glass}) {
        CAPTURE(glass);
        CHECK(worst_block(picture(joined({lit_floor, bulb, "\n", glass})), bare) < 0.05);
    }
    for (const char* choice : {"always", "never"}) {
        CAPTURE(choice);
        const std::string globe = "lamp sphere intensity 4 at 0 1.5 0 radius 0.15\n";
        CHECK(mean(joined({lit_floor, globe, ball}), {"--light-paths", choice, "--spp", "1024"}) ==
              within(0.03, mean_of(bare)));
    }
}

TEST_CASE_FIXTURE(Studio, "a mirror casts a point's light as a second lamp would") {
    const std::string mirror = "\nmesh quad.obj scale 8 rotate 0 0 90 translate 1.5 0 0" + bright_mirror;
    const Image twin = picture(lit_floor + bulb + "\nlamp point intensity 4 at 3 1.5 0");
    CHECK(worst_block(picture(lit_floor + bulb + mirror), twin) < 0.015);

    const double direct = mean(lit_floor + bulb);
    // A bounce off the mirror counts against the depth.
    CHECK(mean(lit_floor + bulb + mirror, {"--max-depth", "1"}) == within(0.005, direct));
    CHECK(mean(lit_floor + bulb + mirror, {"--max-depth", "2"}) == within(0.01, mean_of(twin)));
}

TEST_CASE_FIXTURE(Studio, "a pane's light is not counted again by photons") {
    const std::string lit = lit_floor + bulb + "\nmesh box.obj scale 8 0.02 8 translate 0 1 0" + clear_glass;
    CHECK(mean(lit, {"--max-depth", "1", "--light-paths", "always"}) ==
          within(0.005, mean(lit, {"--max-depth", "1", "--light-paths", "never"})));
}

TEST_CASE_FIXTURE(Studio, "the middle of a lens focuses like the rest of it") {
    // The focus of this ball is 1.5 from its centre, and the floor 9, where the beam is five times as wide.
    constexpr double unfocused = 0.5 / std::numbers::pi * 0.96 * 0.96;
    const std::string lens = "camera 0 0.1 0  0 0 0\northographic 0.4\nnear 0\nmaxdepth 1\n" + in_the_dark +
                             grey_floor + "lamp sun intensity 1 direction 0 -1 0\nsphere 1 0 9 0" +
                             clear_glass;
    CHECK(mean(lens) == within(0.1, unfocused / 25));
    CHECK(mean(lens, {"--region", "11,11,2,2", "--no-learning"}) < unfocused / 5);
}

// Camera paths alone find large lamps well. Most of each picture's light comes by way of the caster.
TEST_CASE_FIXTURE(Studio, "with large lights, light paths converge to the picture of camera paths alone") {
    const std::string lens = "sphere 1 0 1.7 0" + clear_glass,
                      wall = "mesh quad.obj scale 3 rotate 0 0 110 translate 1.2 1 0",
                      screen = "mesh quad.obj scale 0.7 translate -0.3 1.2 0 colour 0 0 0 specular 0\n";
    const std::string globe = "lamp sphere intensity 8 radius 0.4 at 0.2 3.5 0\n",
                      panel = "lamp rectangle intensity 8 size 0.8 at -0.5 1.8 0 direction 1 0 0\n" + screen,
                      glow = "mesh quad.obj scale 0.4 translate 0 3.2 0 emission 20 15 10\n",
                      sun = "lamp sun intensity 2 angle 20 direction 0.2 -1 0\n";
    const std::string ball = "sphere 1 0 1.7 0 transmission 1 ",
                      half_mirror = wall + bright_mirror + " opacity 0.5 alpha_mode blend\n";
    const std::vector<std::string> scenes{
        globe + ball + "roughness 0 colour 1 0.6 0.3 attenuation_colour 1 1 0.5 attenuation_distance 1",
        globe + ball + "roughness 0.25",
        glow + lens + " dispersion 2\nsphere 0.5 0 1.7 0 index 1.2" + clear_glass,
        "sphere 0.4 0 3.5 0  30 30 30  0  0 0 0\nsphere 1 0 1.7 0  0 0 0  2  1 1 1  1.5 0 0",
        sun + lens + "\nmesh box.obj scale 3 0.02 3 translate 0 3 0" + clear_glass,
        sun + "mesh ball.obj scale 1.5 0.4 1.5 translate 0 1 0" + clear_glass,
        sun + lens + " height_texture bumps.pgm height_scale 0.3",
        panel + wall + " metallic 1 roughness 0.2",
        panel + wall + " colour 0.05 0.05 0.2 roughness 0.15 clearcoat 1",
        panel + half_mirror + half_mirror,
        panel + wall + bright_mirror + "\nmesh quad.obj scale 2 translate 0 0.01 0 metallic 1 roughness 0.3",
        panel + wall + bright_mirror +
            "\nmesh quad.obj scale 3 translate 0 2.2 0 colour 0 0 0 casts_shadow no",
        "environment sky\n" + lens + "\n" + wall + bright_mirror};
    for (const std::string& scene : scenes) {
        CAPTURE(scene);
        const std::string lines =
            joined({from_above, grey_floor, scene.starts_with("env") ? "" : in_the_dark, scene});
        const Image plain = picture(lines, {"--light-paths", "never", "--spp", "4096", "--size", "12x12"});
        const Image merged = picture(lines, {"--light-paths", "always", "--spp", "4096", "--size", "12x12"});
        CHECK(merged.values != plain.values);
        CHECK(mean_of(merged) == within(0.015, mean_of(plain)));
        CHECK(worst_block(merged, plain, 2) < 0.03);
    }
}

TEST_CASE_FIXTURE(Studio,
                  "a glint that is far smaller than a pixel keeps its light, and is found by few samples") {
    // A mirror ball of radius r scatters r^2 / 4 of the irradiance into each steradian.
    const std::string ball =
        "camera 0 0 5  0 0 0\northographic 4\nsphere 1 0 0 0" + bright_mirror + "\n" + in_the_dark;
    for (const char* lamp : {"lamp sun intensity 1 angle 0.1 direction -0.3 -0.2 -1",
                             "lamp sphere intensity 1e4 radius 0.1 at 30 0 96.4"}) {
        for (const char* seed : {"1", "2"}) {
            CAPTURE(lamp);
            CHECK(mean(ball + lamp, {"--light-paths", "always", "--seed", seed, "--size", "48x48"}) ==
                  within(0.1, 0.25 / 16));
        }
    }
}

}  // namespace
}  // namespace equilux::test
