#include <locale>

#include <doctest/doctest.h>

#include "engine/base/files.hpp"
#include "engine/io/text_lines.hpp"
#include "tests/io/scn_text.hpp"
#include "tests/support/folders.hpp"

namespace equilux::test {
namespace {

using doctest::Contains;

constexpr const char* camera_line = "camera 0 1 9  0 1 0\n";
constexpr const char* lamp_line = "sphere 0.25  0.04 10000 -3  5 6 7  0 0 0  0\n";

LoadedScene read_after_camera(const std::string& text) {
    return read_text(camera_line + text);
}

doctest::String error_after_camera(const std::string& text) {
    return refusal([&] { read_after_camera(text); }).c_str();
}

Material extended_material(const std::string& kind_and_rest) {
    return read_after_camera("maxdepth 6\nsphere 1  0 0 0  0 0 0  " + kind_and_rest)
        .scene.spheres.at(0)
        .material;
}

TEST_CASE("a classic file has its kind last, depth 6 and classic lighting") {
    const LoadedScene loaded =
        read_text("camera 1 2 3 4 5 6\nsize 1\nsphere 7  8 9 10  11 12 13  .1 .2 .3  2\n");
    const Material glass{MaterialKind::Glass, {0.1F, 0.2F, 0.3F}, {11, 12, 13}, 1.5F};
    CHECK(loaded.scene.camera == Camera{{1, 2, 3}, {4, 5, 6}});
    CHECK(loaded.scene.spheres == std::vector<Sphere>{{{8, 9, 10}, 7, glass}});
    CHECK(loaded.scene.max_depth == 6);
    CHECK(loaded.scene.lighting == Lighting::Classic);
    CHECK(loaded.warnings.empty());
}

TEST_CASE("classic kind 3 is a matte light") {
    CHECK(read_after_camera("sphere 1 0 0 0 9 9 9 0 0 0 3").scene.spheres.at(0).material.kind ==
          MaterialKind::Matte);
}

TEST_CASE("each extended kind takes its own extra numbers") {
    using enum MaterialKind;
    const Rgb colour{0.1F, 0.2F, 0.3F};
    CHECK(extended_material("0 .1 .2 .3") == Material{Matte, colour});
    CHECK(extended_material("1 .1 .2 .3") == Material{Mirror, colour});
    CHECK(extended_material("2 .1 .2 .3 1.25 4 5") ==
          Material{.kind = Glass, .colour = colour, .index = 1.25F, .interior = {4, 5}});
    CHECK(extended_material("3 .1 .2 .3 .5 4 5") ==
          Material{.kind = TranslucentMatte, .colour = colour, .transparency = 0.5F, .interior = {4, 5}});
    CHECK(extended_material("4 .1 .2 .3 7") == Material{.kind = Glossy, .colour = colour, .exponent = 7});
    CHECK(extended_material("5 .1 .2 .3 7 .5 4 5") == Material{.kind = TranslucentGlossy,
                                                               .colour = colour,
                                                               .exponent = 7,
                                                               .transparency = 0.5F,
                                                               .interior = {4, 5}});
}

TEST_CASE("any one of the three extra header lines means extended") {
    const auto read_with = [](const std::string& header) {
        Scene scene = read_after_camera(header + "\nsphere 1 0 0 0 0 0 0 1 0 0 0").scene;
        CHECK(scene.spheres.at(0).material.kind == MaterialKind::Mirror);
        CHECK(scene.lighting == Lighting::Physical);
        return scene;
    };
    CHECK(read_with("maxdepth 1024").max_depth == 1024);
    CHECK(read_with("defaultsigmas 2").max_depth == 6);
    CHECK(read_with("defaultsigmas 2").medium == Medium{2, 0});
    CHECK(read_with("defaultsigmaa 3").medium == Medium{0, 3});
}

TEST_CASE("the lighting line leaves the dialect alone") {
    const Scene classic = read_after_camera("lighting physical\nsphere 1 0 0 0 0 0 0 1 0 0 0").scene;
    CHECK(classic.lighting == Lighting::Physical);
    CHECK(classic.spheres.at(0).material.kind == MaterialKind::Matte);
    CHECK(read_after_camera("LIGHTING Classic\nmaxdepth 3").scene.lighting == Lighting::Classic);
}

TEST_CASE("a file as people type it gives the clean file's scene") {
    const Scene clean = read_after_camera(lamp_line).scene;
    for (const char* text : {
             "\xEF\xBB\xBF"
             "camera 0 1 9 0 1 0\r\nsize 1\r\nsphere .25 +0.04 1e4 -3. 5 6 7 0 0 0 0\r\n",
             "# Größe\rcamera 0 1 9 0 1 0\rsize 1.0\rsphere .25 4E-2 1e+4 -3 5 6 7 0 0 0 0.0",
             "\n \t\n  CAMERA\t0 1 9 0 1 0 # 視点\nSize 1#one\n\nSphere .25 .04 10000 -3 5 6 7 1e-60 -0 0 0 "
             "\n\n",
             "sphere .25 .04 10000 -3 5 6 7 0 0 0 0\ncamera 0 1 9 0 1 0",
         }) {
        CAPTURE(std::string(text));
        CHECK(read_text(text).scene == clean);
    }
}

TEST_CASE("numbers ignore the locale") {
    struct DecimalComma : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
    };
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
    const double radius = read_after_camera(lamp_line).scene.spheres.at(0).radius;
    std::locale::global(before);
    CHECK(radius == 0.25);
}

TEST_CASE("spare spheres are ignored with a warning, even unfinished ones") {
    const LoadedScene loaded =
        read_after_camera(std::string("size 1\n") + lamp_line + lamp_line + "sphere 3 oops");
    CHECK(loaded.scene.spheres.size() == 1);
    CHECK(loaded.warnings ==
          std::vector<std::string>{"a.scn:4:1: ignoring 2 spare spheres from here on, because size is 1"});
}

TEST_CASE("with no size line every sphere counts") {
    CHECK(read_after_camera(std::string(lamp_line) + lamp_line + lamp_line).scene.spheres.size() == 3);
}

TEST_CASE("a scene with no light gets a warning") {
    const TemporaryFolder folder;
    write_file(folder / "a.scn", "camera 0 0 5 0 0 0\nsphere 1 0 0 0 0 0 0 1 1 1 0");
    CHECK(load_scene(folder / "a.scn").warnings ==
          std::vector{(folder / "a.scn").string() + ": nothing emits light, so the picture will be black"});
    CHECK(load_scene(folder / "a.scn", {.environment = builtin_sky()}).warnings.empty());
}

TEST_CASE("an error gives the place, what was found and what was expected") {
    struct Case {
        const char* text;
        const char* message;
    };
    for (const Case& wrong : std::initializer_list<Case>{
             {"sphere 0 0", "a.scn:2:8: found '0', expected the radius, a number from 1e-15 to 1e+15"},
             {"\r\n\r\nsphere -1", "a.scn:4:8: found '-1', expected the radius"},
             {"sphere 1e-30", "2:8: found '1e-30', expected the radius"},
             {"sphere 1 2e15", "2:10: found '2e15', expected a coordinate of the centre"},
             {"sphere 1 1e999", "2:10: found '1e999'"},
             {"sphere 1 nan", "2:10: found 'nan'"},
             {"sphere 1 -inf", "2:10: found '-inf'"},
             {"sphere 1 +-1", "2:10: found '+-1'"},
             {"sphere 1 0x10", "2:10: found '0x10'"},
             {"sphere 1,5", "write decimals with a point"},
             {"sphere 1 \xE2\x88\x92"
              "4",
              R"(2:10: found '\xE2\x88\x924')"},
             {"sphere\xC2\xA0"
              "1",
              "no-break space"},
             {"sphere 1 0 0 0 -1", "2:16: found '-1', expected the emission"},
             {"sphere 1 0 0 0 1e39", "2:16: found '1e39', expected the emission"},
             {"sphere 1 0 0 0 0 0 0 0 -.1", "2:24: found '-.1', expected the colour"},
             {"sphere 1 0 0 0 0 0 0 0 0 0 # 0",
              "2:28: found the end of the line, expected the material kind"},
             {"sphere 1 0 0 0 0 0 0 0 0 0 0 8", "2:30: found '8', expected the end of the line"},
             {"sphere 1 0 0 0 0 0 0 0 0 0 4", "a whole number from 0 to 3"},
             {"sphere 1 0 0 0 0 0 0 0 .7 .7 .7", "the kind comes after the colour"},
             {"maxdepth 6\nsphere 1 0 0 0 0 0 0 .7 .7 .7 0", "the kind comes before the colour"},
             {"maxdepth 6\nsphere 1 0 0 0 0 0 0 6", "a whole number from 0 to 5"},
             {"maxdepth 6\nsphere 1 0 0 0 0 0 0 2 1 1 1 0", "3:30: found '0', expected the glass's index"},
             {"maxdepth 6\nsphere 1 0 0 0 0 0 0 2 1 1 1 1 -1",
              "3:32: found '-1', expected the scattering rate"},
             {"maxdepth 6\nsphere 1 0 0 0 0 0 0 3 1 1 1 1.1",
              "expected the transparency, a number from 0 to 1"},
             {"maxdepth 6\nsphere 1 0 0 0 0 0 0 4 1 1 1 -2", "3:30: found '-2', expected the exponent"},
             {"defaultsigmaa -1", "2:15: found '-1', expected the absorption rate"},
             {"maxdepth 1025", "the limit is 1024"},
             {"size 16000001", "the limit is 16 million"},
             {"size 16000000", "2:6: found 0 of the 16000000 spheres that this size line declares"},
             {"size 1 2", "2:8: found '2', expected the end of the line"},
             {"lighting bright", "2:10: found 'bright', expected classic or physical"},
             {"  spere 1", "2:3: found 'spere', expected camera, size, sphere"},
             {"camera 0 0 0 1 1 1", "2:1: found a second 'camera' line, expected only the one on line 1"},
             {"sphere 1 0 0 0 0 0 0 0 0 0 0\nmaxdepth 3", "3:1: found 'maxdepth' after a sphere"},
             {"sphere 1 0 0 0 0 0 0 0 0 0 0\nsize 1", "3:1: found 'size' after a sphere"},
         }) {
        CHECK(error_after_camera(wrong.text) == Contains(wrong.message));
    }
}

TEST_CASE("a scene needs a camera that looks somewhere") {
    CHECK_THROWS_WITH_AS(read_text(""), "a.scn:1:1: found the end of the file, expected a camera line",
                         InputError);
    CHECK_THROWS_WITH_AS(read_text("camera 1 2 3 1 2 3"), Contains("1:18: found a target equal to the eye"),
                         InputError);
}

TEST_CASE("UTF-16 is named as the cause") {
    CHECK_THROWS_WITH_AS(read_text({"\xFF\xFE"
                                    "c\0a\0m\0",
                                    8}),
                         Contains("UTF-16"), InputError);
}

TEST_CASE("a line may be 64 KiB and no more") {
    CHECK(read_after_camera(std::string(line_limit, '#') + "\r\n" + lamp_line).scene.spheres.size() == 1);
    CHECK(error_after_camera(std::string(line_limit + 1, '#')) ==
          Contains("2:1: the line is longer than the limit"));
}

TEST_CASE("load_scene reads any file name, and says why it cannot") {
    const TemporaryFolder folder;
    write_file(folder / "Szene für 光.SCN", std::string(camera_line) + lamp_line);
    CHECK(load_scene(folder / "Szene für 光.SCN").scene == read_after_camera(lamp_line).scene);
    CHECK_THROWS_WITH_AS(load_scene(folder / "gone.scn"), Contains("gone.scn: No such file"), InputError);
    CHECK_THROWS_WITH_AS(load_scene(folder.path()), Contains("Is a directory"), InputError);
}

TEST_CASE("the shipped scenes load without a warning, and the built-in one is cornell.scn") {
    for (const auto& entry : std::filesystem::directory_iterator(source_folder() / "scenes")) {
        if (entry.path().extension() != ".scn") continue;
        CAPTURE(entry.path().string());
        CHECK(load_scene(entry.path()).warnings.empty());
    }
    CHECK(builtin_scene() == load_scene(source_folder() / "scenes/cornell.scn").scene);
}

}  // namespace
}  // namespace equilux::test
