#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "tests/cli/workspace.hpp"
#include "tests/support/pictures.hpp"

namespace equilux::test {

namespace {

using Json = nlohmann::json;

Words with(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

struct Rendered {
    Image image;
    Json report;
};

Rendered render(const std::string& scene, const Words& options) {
    const TemporaryFolder folder;
    const Outcome outcome =
        run(equilux_command(with({"render", source_folder() / "scenes" / scene, "--devices", "cpu", "-o",
                                  folder / "a.pfm", "--report", folder / "a.json"},
                                 options)));
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    return {read_pfm(folder / "a.pfm"), Json::parse(read_file(folder / "a.json"))};
}

/// The mean squared error of a displayed picture, from two seeds.
double noise_of(const std::string& scene, const Words& options) {
    const std::vector<float> first = render(scene, with(options, {"--seed", "1"})).image.values;
    const std::vector<float> second = render(scene, with(options, {"--seed", "2"})).image.values;
    const auto displayed = [](double value) { return std::pow(std::min(value, 1.0), 1 / 2.2); };
    double squares = 0;
    for (std::size_t i = 0; i < first.size(); ++i)
        squares += std::pow(displayed(first[i]) - displayed(second[i]), 2);
    return squares / static_cast<double>(first.size()) / 2;
}

// Other processors round differently, which changes the noise as another seed would.
constexpr double allowance = 1.15;

struct Figure {
    const char* scene;
    double noise;  ///< At 96x64 and 128 spp. Lower it when the renderer improves.
};
constexpr Figure figures[] = {
    {"cornell.scn", 1.79e-4}, {"lanterns.scn", 8.43e-4}, {"still-life.glb", 7.79e-4}, {"chess.scn", 4.78e-4}};

}  // namespace

TEST_CASE("noise at a fixed sample count is no worse than it has been") {
    for (const Figure& figure : figures) {
        const std::string scene = figure.scene;
        CAPTURE(scene);
        const double noise = noise_of(scene, {"--size", "96x64", "--spp", "128"});
        CHECK(noise < allowance * figure.noise);
        WARN_MESSAGE(noise > figure.noise / allowance, "this scene's figure can be lowered to ", noise);
    }
}

TEST_CASE("that limit notices a quarter of the samples missing") {
    CHECK(noise_of(figures[0].scene, {"--size", "96x64", "--spp", "96"}) > allowance * figures[0].noise);
}

TEST_CASE(
    "learning takes away the noise of a sun that cannot get into a room, and none of the room's light") {
    const TemporaryFolder folder;
    std::filesystem::copy(source_folder() / "scenes/check", folder.path());
    const std::string room = folder / "room.scn", scene = folder / "sunlit.scn";
    write_file(scene, read_file(room) + "lamp sun intensity 1000 1000 1000 direction 0 -1 0.2\n");
    const Words learned{"--size", "48x48", "--fov", "28", "--spp", "128"},
        plain = with(learned, {"--no-learning"});
    // The room's own lamp makes about 0.6 of the plain noise, and no choice between lights can remove that.
    const double with_learning = noise_of(scene, learned), without = noise_of(scene, plain);
    const double sunless = noise_of(room, plain);
    CHECK(with_learning - sunless < 0.5 * (without - sunless));
    CHECK(with_learning < 0.8 * without);
    CHECK(std::abs(difference(render(scene, learned).image, render(scene, plain).image, 4, 4).bias) < 0.01);
}

TEST_CASE("learning adds no noise to a white room with a small window, where paths bounce many times") {
    const TemporaryFolder folder;
    std::filesystem::copy(source_folder() / "scenes/check/quad.obj", folder.path());
    std::string text = "camera 0.5 0 0.8  -1 0 -1\nmaxdepth 1024\nenvironment colour 4 4 4\n";
    for (const std::string place :
         {"translate 0 -1 0", "translate 0 1 0", "rotate 90 0 0 translate 0 0 -1",
          "rotate 90 0 0 translate 0 0 1", "rotate 0 0 90 translate -1 0 0",
          "rotate 0 0 90 translate 1 0 -0.3", "scale 1 1 0.15 rotate 0 0 90 translate 1 -0.5 0.85"})
        text += "mesh quad.obj " + place + " colour 0.9 0.9 0.9 specular 0\n";
    const std::string scene = folder / "white.scn";
    write_file(scene, text);
    const Words learned{"--size", "48x48", "--spp", "512"}, plain = with(learned, {"--no-learning"});
    CHECK(noise_of(scene, learned) < allowance * noise_of(scene, plain));
}

TEST_CASE("a render that trains only what it will use has the bytes of one that can be resumed") {
    const TemporaryFolder folder;
    // At this size the tables come into use at 2, 8 and 32 samples.
    for (const std::string spp : {"2", "3", "8", "20"}) {
        CAPTURE(spp);
        const Words options{"--size", "128x128", "--spp", spp};
        const Words saving = with(options, {"--checkpoint", folder / "a.ckpt", "--resume"});
        CHECK((render("still-life.glb", options).image.values ==
               render("still-life.glb", saving).image.values));
    }
}

TEST_CASE("--noise reaches its level with uneven samples, and reports the true error") {
    const Words options{"--size", "160x96", "--noise", "0.02"};
    const Json report = render("cornell.scn", options).report;
    CHECK(report.at("noise").get<double>() <= 0.02);
    CHECK(report.at("max_spp").get<int>() > report.at("spp").get<int>());
    CHECK_FALSE(report.at("partial").get<bool>());
    const double ratio = report.at("mean_noise").get<double>() / std::sqrt(noise_of("cornell.scn", options));
    CHECK((ratio > 0.85 && ratio < 1.4));
}

TEST_CASE("--noise gives the same bytes for another split, and after stopping at an --spp") {
    const TemporaryFolder folder;
    const Words options{"--size", "96x64", "--noise", "0.025"};
    const Words saving = with(options, {"--checkpoint", folder / "a.ckpt", "--resume"});
    const Rendered whole = render("cornell.scn", options);
    REQUIRE(whole.report.at("max_spp").get<int>() > 40);
    CHECK(render("cornell.scn", with(saving, {"--spp", "40"})).report.at("max_spp").get<int>() == 40);
    CHECK((render("cornell.scn", with(saving, {"--compute-units", "cpu0=1"})).image.values ==
           whole.image.values));
}

TEST_CASE("--spp alone gives every pixel that many, and measures no noise") {
    const Json report = render("cornell.scn", {"--size", "96x64", "--spp", "37"}).report;
    CHECK(report.at("samples").get<int>() == 96 * 64 * 37);
    CHECK(report.at("max_spp").get<int>() == 37);
    CHECK(report.at("noise").is_null());
}

TEST_CASE("a noise level that means nothing is refused") {
    const Workspace here;
    for (const auto& [options, message] : std::vector<std::pair<Words, std::string>>{
             {{"--noise", "0"}, "--noise"},
             {{"--noise", "0.01", "--even"}, "cannot be combined"},
             {{"--noise", "0.01", "--exposure", "auto"}, "fixed --exposure"}}) {
        const Outcome outcome = here.render(with(options, {"-o", "a.png"}));
        CHECK(outcome.code == 2);
        CHECK_MESSAGE(has(outcome.err, message), outcome.err);
    }
}

}  // namespace equilux::test
