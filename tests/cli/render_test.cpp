#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "tests/cli/workspace.hpp"
#include "tests/support/pictures.hpp"

namespace equilux::test {
namespace {

using Json = nlohmann::json;

const Environment eight_cores{{"POCL_MAX_PTHREAD_COUNT", "8"}};

Json report_in(const Workspace& here) {
    return Json::parse(read_file(here / "report.json"));
}

std::uint64_t devices_total(const Json& report) {
    std::uint64_t total = 0;
    for (const Json& device : report.at("devices")) total += device.at("samples").get<std::uint64_t>();
    return total;
}

TEST_CASE("the picture is the same to the byte however the CPU is split") {
    const Workspace here;
    const auto pfm = [&](Words words) {
        words.insert(words.end(), {"--size", "150x70", "--spp", "37", "--report", "report.json"});
        return here.pfm(words, eight_cores);
    };
    const std::string whole = pfm({"--cpu-split", "none"});
    CHECK(mean_of(read_pfm(here / "out.pfm")) > 0.05);
    for (const std::size_t parts : {2, 8}) {
        CAPTURE(parts);
        CHECK((pfm({"--cpu-split", std::to_string(parts)}) == whole));
        CHECK(report_in(here).at("devices").size() == parts);

        // Left to itself, the first part that is ready may render all of so small a picture.
        std::string shares = "cpu0.0=1";
        for (std::size_t part = 1; part < parts; ++part) shares += ",cpu0." + std::to_string(part) + "=1";
        CHECK((pfm({"--cpu-split", std::to_string(parts), "--share", shares}) == whole));
        const Json report = report_in(here);
        for (const Json& device : report.at("devices")) CHECK(device.at("samples").get<int>() > 0);
    }
}

TEST_CASE("every pixel of an awkward size gets every sample") {
    const Workspace here;
    write_file(here / "glow.scn", glow_scene);
    for (const auto& [width, height, spp] :
         {std::array{1, 1, 1}, {1, 1, 1543}, {1021, 7, 13}, {7, 1021, 1}, {33, 33, 515}, {32768, 1, 2}}) {
        const std::string size = std::to_string(width) + "x" + std::to_string(height);
        CAPTURE(size);
        here.pfm({"glow.scn", "--size", size, "--spp", std::to_string(spp), "--cpu-split", "3", "--report",
                  "report.json"},
                 eight_cores);
        const Json report = report_in(here);
        CHECK(report.at("spp").get<int>() == spp);
        CHECK(report.at("samples").get<int>() == width * height * spp);
        CHECK(devices_total(report) == width * height * spp);

        const Image image = read_pfm(here / "out.pfm");
        CHECK(image.width == width);
        std::vector<float> expected;
        for (int pixel = 0; pixel < width * height; ++pixel) expected.insert(expected.end(), {0.25, 0.5, 2});
        CHECK((image.values == expected));
    }
}

TEST_CASE("the report's figures agree with each other") {
    const Workspace here;
    REQUIRE(here.render({"-o", "a.png", "--report", "report.json"}).code == 0);
    const Json report = report_in(here);
    const auto number = [](const Json& object, const char* name) { return object.at(name).get<double>(); };
    CHECK(number(report, "width") == 40);
    CHECK(number(report, "height") == 30);
    CHECK(number(report, "capped_samples") == 0);
    CHECK_FALSE(report.at("partial").get<bool>());
    CHECK(number(report, "total_seconds") > number(report, "render_seconds"));
    CHECK(number(report, "samples_per_second") * number(report, "render_seconds") == doctest::Approx(4800));
    CHECK(devices_total(report) == 4800);
    for (const Json& device : report.at("devices")) {
        CHECK(device.at("id").get<std::string>().starts_with(device.at("type").get<std::string>()));
        CHECK_FALSE(device.at("name").get<std::string>().empty());
        CHECK(device.contains("reason") == (device.at("state") != "ok"));
        CHECK(number(device, "share") == doctest::Approx(number(device, "samples") / 4800));
        CHECK(number(device, "busy_fraction") <= 1);
        CHECK(number(device, "compute_units") >= 1);
        if (number(device, "samples") == 0) continue;
        CHECK(number(device, "busy_fraction") > 0);
        CHECK(number(device, "samples_per_second") > 0);
        CHECK(number(device, "work_group") >= 1);
    }
}

TEST_CASE("a render stops at --spp or --time, whichever comes first") {
    const Workspace here;
    const auto report_of = [&](const Words& words) {
        Command command = equilux_command({"render", "-o", "a.pfm", "--report", "report.json"});
        command.words.insert(command.words.end(), words.begin(), words.end());
        command.folder = here.path();
        REQUIRE(run(command).code == 0);
        return report_in(here);
    };
    CHECK(report_of({"--size", "8x8"}).at("spp").get<int>() == 256);
    CHECK(report_of({"--size", "8x8", "--time", "9999", "--spp", "5"}).at("spp").get<int>() == 5);

    const Json timed = report_of({"--size", "200x100", "--time", "0.001", "--spp", "16777216"});
    CHECK(timed.at("spp").get<int>() >= 1);
    CHECK(timed.at("spp").get<int>() < 16777216);
    CHECK_FALSE(timed.at("partial").get<bool>());
    CHECK(devices_total(timed) == timed.at("samples").get<std::uint64_t>());
    CHECK(report_of({"--size", "8x8", "--time", "0.1"}).at("spp").get<int>() >= 1);

    const Json usual = report_of({"--spp", "1"});
    CHECK(usual.at("width").get<int>() == 1024);
    CHECK(usual.at("height").get<int>() == 768);
}

TEST_CASE("a seed changes the noise and nothing else") {
    const Workspace here;
    const std::string unseeded = here.pfm({"--spp", "1024"});
    const Image first = read_pfm(here / "out.pfm");
    CHECK((here.pfm({"--spp", "1024", "--seed", "0"}) == unseeded));
    for (const char* seed : {"1", "4294967296", "18446744073709551615"}) {
        CHECK((here.pfm({"--spp", "1024", "--seed", seed}) != unseeded));
        CHECK(difference(read_pfm(here / "out.pfm"), first));
    }
}

TEST_CASE("options override the scene as its own lines would") {
    const Workspace here;
    const std::string box = read_file(source_folder() / "scenes/cornell.scn");
    write_file(here / "box.scn", box);
    write_file(here / "physical.scn", "lighting physical\n" + box);
    const std::string classic = here.pfm({});
    CHECK((here.pfm({"box.scn"}) == classic));
    CHECK((here.pfm({"physical.scn", "--lighting", "classic"}) == classic));
    CHECK((here.pfm({"--lighting", "physical"}) == here.pfm({"physical.scn"})));
    CHECK((here.pfm({"physical.scn"}) != classic));
    CHECK((here.pfm({"--max-depth", "6"}) == classic));
    CHECK((here.pfm({"--max-depth", "5"}) != classic));
    CHECK((here.pfm({"--exposure", "2"}) == classic));
}

TEST_CASE("devices --json lists the parts of a CPU") {
    const Outcome outcome = run(equilux_command({"devices", "--json", "--cpu-split", "2"}, eight_cores));
    REQUIRE(outcome.code == 0);
    const Json listing = Json::parse(outcome.out);
    Words ids;
    for (const Json& device : listing.at("devices")) {
        if (device.at("type") != "cpu" || device.at("state") != "ok") continue;
        ids.push_back(device.at("id"));
        CHECK(device.at("compute_units").get<int>() >= 1);
        for (const char* field : {"name", "numa_node", "partition"}) CHECK(device.contains(field));
    }
    CHECK(ids == Words{"cpu0.0", "cpu0.1"});
}

}  // namespace
}  // namespace equilux::test
