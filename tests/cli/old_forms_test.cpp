#include <doctest/doctest.h>

#include "app/common/options.hpp"
#include "engine/options/overrides.hpp"
#include "tests/cli/workspace.hpp"

namespace equilux::test {
namespace {

TEST_CASE("SmallptGPU 2's form opens the window, and its group is for the GPUs alone") {
    const Options options = parse_options({"1", "1", "224", "800", "600", "scenes\\cornell.scn"}).value();
    CHECK(options.command == equilux::Command::Window);
    CHECK(options.scene == "scenes/cornell.scn");
    CHECK(options.size == TileGrid{800, 600});
    const WorkerInfo gpu{"gpu0", "", DeviceType::Gpu}, cpu{"cpu0", "", DeviceType::Cpu};
    CHECK(resolve_overrides(options, {gpu, cpu}).settings == std::vector<WorkerSettings>{{224}, {}});
    CHECK_FALSE(resolve_overrides(options, {cpu}).any());
}

TEST_CASE("the old forms choose devices by their flags") {
    const auto devices = [](const std::string& first, const std::string& second, const std::string& third) {
        return parse_options({first, second, third, "8", "8", "a.scn"}).value().devices.names.at(0);
    };
    CHECK(devices("1", "1", "0") == "all");
    CHECK(devices("0", "1", "0") == "gpu");
    CHECK(devices("1", "0", "0") == "cpu");
    CHECK(devices("1", "64", "rendering_kernel.cl") == "gpu");
    CHECK(devices("0", "0", "rendering_kernel.cl") == "cpu");
}

TEST_CASE("a fault in an old form is named") {
    const auto refuses = [](const Words& words, const char* message) {
        CHECK_THROWS_WITH_AS(parse_options(words), doctest::Contains(message), InputError);
    };
    refuses({"0", "0", "64", "8", "8", "a.scn"}, "both 0");
    refuses({"2", "1", "64", "8", "8", "a.scn"}, "CPU: found '2'");
    refuses({"1", "1", "-64", "8", "8", "a.scn"}, "GROUP: found '-64'");
    refuses({"1", "1", "64", "8", "0", "a.scn"}, "HEIGHT: found '0'");
    refuses({"1", "1", "64", "8", "8", "-o", "a.png"}, "found 5 arguments");
}

TEST_CASE("with -o both old forms render what the render command does, with no display") {
    const Workspace here;
    std::filesystem::create_directory(here / "scenes");
    write_file(here / "scenes/a.scn", glow_scene);
    const std::string expected = here.pfm({"scenes/a.scn", "--size", "24x10", "--spp", "2"});
    for (const std::string third : {"64", "rendering_kernel.cl"}) {
        const bool names_kernel = third != "64";
        Command command = equilux_command({names_kernel ? "0" : "1", "0", third, "24", "10", "scenes\\a.scn",
                                           "--spp", "2", "-o", third + ".pfm"},
                                          {{"DISPLAY", std::nullopt}});
        command.folder = here.path();
        const Outcome outcome = run(command);
        REQUIRE(outcome.code == 0);
        CHECK(has(outcome.err, "is ignored") == names_kernel);
        CHECK((read_file(here / (third + ".pfm")) == expected));
    }
}

TEST_CASE("with no display, the message points to the render command") {
    const Outcome outcome =
        run(equilux_command({}, {{"DISPLAY", std::nullopt}, {"WAYLAND_DISPLAY", std::nullopt}}));
    CHECK(outcome.code == 1);
    CHECK(has(outcome.err, "equilux render"));
}

}  // namespace
}  // namespace equilux::test
