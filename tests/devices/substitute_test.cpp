#include <doctest/doctest.h>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

TEST_CASE("the built-in device takes the place of an OpenCL CPU that fails or computes wrongly") {
    const std::string expected = run_render({"--devices", "native"}).picture;
    for (const auto& [fault, state] :
         {std::pair{"build", "failed"}, {"launch", "failed"}, {"wrong", "excluded"}}) {
        const Run run = run_render({}, {{"FAULT", fault}});
        INFO(run.err);
        REQUIRE(run.code == 0);
        CHECK(run.says(std::string("fault fired: ") + fault));
        CHECK(run.says("the built-in CPU device takes its place"));
        CHECK(run.json.text("/devices/0/state") == state);
        CHECK(run.json.text("/devices/1/id") == "cpu0.native");
        CHECK(run.json.text("/devices/1/replaces") == "cpu0");
        CHECK(run.picture == expected);
    }
}

TEST_CASE("each part of a CPU that is lost in mid-render is replaced, and no sample is lost") {
    const Arguments picture{"--size",      "4x32768", "--spp",        "24", "--exact",
                            "--cpu-split", "2",       "--work-group", "1"};
    const Run run = run_render(picture, {{"FAULT", "launch"}, {"FAULT_LAUNCH", "15"}});
    INFO(run.err);
    REQUIRE(run.code == 0);
    REQUIRE(run.json.items("/devices").size() == 4);
    for (const std::string& device : run.json.items("/devices"))
        CHECK(run.json.number(device + "/samples") > 0);
    CHECK(run.picture == run_render(picture).picture);
}

TEST_CASE("a sequence counts the samples of a substitute that joins it") {
    const TemporaryFolder folder;
    const Run run = run_on_pocl({"render", "--frames", "0-19", "--size", "40x30", "--spp", "2", "--quiet",
                                 "-o", folder / "#.pfm", "--report", "/dev/stdout"},
                                {{"FAULT", "launch"}, {"FAULT_LAUNCH", "15"}});
    REQUIRE_MESSAGE(run.code == 0, run.err);
    const FlatJson json(run.out);
    CHECK(json.number("/devices/0/samples") > 0);
    CHECK(json.number("/devices/0/samples") + json.number("/devices/1/samples") == 20 * 40 * 30 * 2);
    CHECK(json.number("/devices/1/samples") > 0);
}

TEST_CASE("a substitute's rate is never given as that of the device that it replaces") {
    const Run run = run_on_pocl({"bench", "--size", "64x64", "--spp", "2"}, {{"FAULT", "build"}});
    CHECK(run.code == 1);
    CHECK(run.says("no usable device"));
}

TEST_CASE("the built-in device is used in place of OpenCLOn12's software rasteriser") {
    const Variables windows{{"FAKE_VENDOR", "on12"}, {"OPENCL_LAYERS", VENDOR_LAYER}};
    const FlatJson json = run_json({"devices"}, windows).json;
    CHECK(json.text("/devices/0/platform") == "built in");
    CHECK(json.text("/devices/1/reason").starts_with("it is a software rasteriser"));
    CHECK(run_render({}, windows).picture == run_render({"--devices", "native"}).picture);
}
