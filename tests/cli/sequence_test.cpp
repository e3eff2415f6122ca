#include <csignal>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "engine/film/image_file.hpp"
#include "engine/options/frames.hpp"
#include "tests/cli/shot.hpp"

namespace equilux::test {
namespace {

namespace fs = std::filesystem;
using doctest::Approx;

Approx about(double units) {
    return Approx(units).epsilon(0.02);
}

TEST_CASE("the last run of # in a file's name is the frame's number") {
    CHECK(numbered("take#2/shot#1-####.png", 12) == "take#2/shot#1-0012.png");
    CHECK(numbered("##.exr", 1234) == "1234.exr");
    CHECK(numbered("#/still.png", 3) == "#/still.png");
}

TEST_CASE_FIXTURE(Shot, "frames are at N/fps seconds, and have the same bytes alone as in a sequence") {
    succeed({"--animation", "slide", "--fps", "5", "-o", "all-##.pfm", "--report", "report.json"});
    for (int frame = 0; frame <= 5; ++frame)
        CHECK(middle_of(numbered("all-##.pfm", frame)) == about(-2 + 0.8 * frame));
    CHECK(report()["frames"].size() == 6);
    CHECK(report()["frames"][4]["files"][0] == "all-04.pfm");
    CHECK(report()["samples"] == 6 * 32 * 16 * 16);
    CHECK(report()["devices"][0]["samples"] == report()["samples"]);

    succeed({"--animation", "slide", "--fps", "5", "--frames", "3", "-o", "alone.pfm"});
    CHECK(same("alone.pfm", "all-03.pfm"));
    CHECK(names().size() == 9);
}

TEST_CASE_FIXTURE(Shot, "a warning that many frames share is given once") {
    const std::string said =
        succeed({"--frames", "0-3", "--eye", "0,0,5", "--target", "0,0,9", "-o", "away-#.png"}).err;
    CHECK(has(said, "frame 0: the picture is almost black"));
    CHECK(said.find("almost black") == said.rfind("almost black"));
}

TEST_CASE_FIXTURE(Shot, "a keyframed camera is followed, or said to be at rest") {
    CHECK(has(succeed({"-o", "rest.pfm"}).err, "the camera is keyframed"));
    succeed({"--animation", "pan", "--frames", "12", "-o", "panned.pfm", "--report", "report.json"});
    CHECK(middle_of("panned.pfm") == about(middle_of("rest.pfm") - 1));
    CHECK(report()["camera"]["camera_to_world"][0][3].get<double>() == Approx(1));
}

TEST_CASE_FIXTURE(Shot,
                  "a list of views gives a frame each, with its own noise, and the scene stays at rest") {
    write_file(*this / "views.json",
               "\xef\xbb\xbf"
               R"({"orthographic_height": 4, "views": [
        {"eye": [0.1, 0, 5], "target": [0.1, 0, 0]}, {"eye": [0.1, 0, 5], "target": [0.1, 0, 0]},
        {"transform_matrix": [[-1, 0, 0, 1], [0, -1, 0, 0], [0, 0, 1, 5], [0, 0, 0, 1]], "file_path": "./r_0"}]})");
    succeed({"--cameras", "views.json", "--fps", "1", "-o", "#.pfm"});
    CHECK(middle_of("0.pfm") == about(-0.1));
    CHECK(middle_of("1.pfm") == about(-0.1));
    CHECK_FALSE(same("0.pfm", "1.pfm"));
    CHECK(middle_of("2.pfm") == about(1));
}

TEST_CASE_FIXTURE(Shot, "a turntable turns once in N frames") {
    succeed({"--turntable", "6", "--animation", "pan", "--fps", "1e6", "-o", "#.pfm"});
    const auto light_in = [&](const char* name) { return mean_of(read_pfm(*this / name)); };
    CHECK(light_in("1.pfm") == Approx(light_in("0.pfm") / 2).epsilon(0.05).scale(0));
    CHECK(light_in("3.pfm") == Approx(light_in("0.pfm")).epsilon(0.05).scale(0));
    CHECK(fs::exists(*this / "5.pfm"));
    CHECK_FALSE(fs::exists(*this / "6.pfm"));
}

TEST_CASE_FIXTURE(
    Shot, "an interrupted frame is not taken for a finished one, and --resume does only what is left") {
    const Words frames{"--frames", "0-2", "-o", "#.pfm", "--checkpoint", "saved", "--resume"};
    const auto with = [&](Words more) {
        more.insert(more.begin(), frames.begin(), frames.end());
        return more;
    };
    write_image(*this / "0.pfm", {32, 16, 3, std::vector<float>(32 * 16 * 3, 7)});
    Process process(shot(with({"--spp", "16777216", "--checkpoint-every", "0.05"})));
    process.wait_until([&] { return fs::exists(*this / "1.partial.pfm"); });
    process.signal(SIGTERM);
    CHECK(process.wait().code == 128 + SIGTERM);
    CHECK(names() == Words{"0.pfm", "1.partial.pfm", "saved.1", "slide.gltf"});

    succeed(with({"--report", "report.json"}));
    CHECK(names() == Words{"0.pfm", "1.pfm", "2.pfm", "report.json", "slide.gltf"});
    CHECK(mean_of(read_pfm(*this / "0.pfm")) == 7);
    CHECK(report()["resumed_samples"] > 0);
    CHECK(report()["frames"][0]["skipped"] == true);
    CHECK(has(succeed(with({})).out, "0 frames written, 3 skipped"));
}

TEST_CASE_FIXTURE(Shot, "a wrong sequence is refused before any frame is written") {
    const auto refuses = [&](const Words& words, const std::string& message) {
        const Outcome outcome = run(shot(words));
        CHECK_MESSAGE((outcome.code == 2 && has(outcome.err, message)), outcome.err);
    };
    refuses({"--frames", "0-3", "-o", "a.png"}, "####");
    refuses({"--frames", "0-3", "-o", "#.png", "-o", "a.exr"}, "####");
    refuses({"--frames", "3-1", "-o", "#.png"}, "rising range");
    refuses({"--animation", "walk", "-o", "#.png"}, "slide");
    refuses({"--shutter", "0.5", "-o", "a.png"}, "requires --frames");
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {R"([{"eye": [0, 0, 1]}, {"eye": [0, 1]}])", "view 1: 'eye' must be a list of three"},
             {R"([{"position": [0, 0, 1]}])", "found 'position'"},
             {R"([{"fov": "wide"}])", "'fov' must hold a number"},
             {R"([{"transform_matrix": [[1,0,0,0], [0,1,0,0], [0,0,1,0], [0,0,5,1]]}])", "the last of them"},
             {"[{}, {", "line 1"},
             {"[]", "at least one view"},
             {"[{}]", "run from 0 to 0"}}) {
        write_file(*this / "views.json", text);
        refuses({"--cameras", "views.json", "--frames", "0-1", "-o", "#.png"}, message);
    }
    CHECK(names() == Words{"slide.gltf", "views.json"});
}

}  // namespace
}  // namespace equilux::test
