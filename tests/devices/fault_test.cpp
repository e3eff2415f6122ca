#include <doctest/doctest.h>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

namespace {

// Getting ready takes a device at most 11 launches. A lease holds at most 64 tiles, so three quarters of
// these 1024 take it a dozen more, however fast it is.
const Arguments many_leases{"--size", "4x32768", "--spp", "4", "--cpu-split", "2", "--share", "cpu0.1=75"};
const std::string at_once = "0", mid_render = "15";

const std::string& healthy_picture() {
    static const std::string picture = run_render({"--size", "4x32768", "--spp", "4"}).picture;
    REQUIRE_FALSE(picture.empty());
    return picture;
}

/// Renders with the fault on cpu0.1, and checks that it fired and did no harm.
Run survive(const std::string& fault, const std::string& launch, const Arguments& arguments = many_leases) {
    const Run run =
        run_render(arguments, {{"FAULT", fault}, {"FAULT_LAUNCH", launch}, {"FAULT_SPARES", "1"}});
    INFO(run.err);
    REQUIRE(run.code == 0);
    CHECK(run.says("fault fired: " + fault));
    CHECK(run.picture == healthy_picture());
    CHECK(run.json.text("/devices/0/state") == "ok");
    CHECK(run.json.number("/samples") == 4 * 32768 * 4);
    return run;
}

void check_dropped(const std::string& fault, const std::string& launch, const std::string& state,
                   const std::string& reason) {
    const Run run = survive(fault, launch);
    INFO(run.err);
    CHECK(run.json.text("/devices/1/state") == state);
    CHECK(run.json.text("/devices/1/reason").find(reason) != std::string::npos);
    CHECK(run.says(reason));
    CHECK((run.json.number("/devices/1/samples") > 0) == (launch == mid_render));
}

}  // namespace

TEST_CASE("a device that cannot build the kernels is left out") {
    check_dropped("build", at_once, "failed", "CL_BUILD_PROGRAM_FAILURE");
}

TEST_CASE("a device that cannot launch at any size is left out") {
    check_dropped("launch", at_once, "failed", "cannot launch the kernel");
}

TEST_CASE("an error in mid-render loses no sample") {
    check_dropped("launch", mid_render, "failed", "CL_OUT_OF_RESOURCES");
    check_dropped("wait", mid_render, "failed", "CL_EXEC_STATUS_ERROR");
}

TEST_CASE("a GPU whose launch ends in an error leaves the picture to the CPU") {
    Variables variables = fake_gpus(1);
    variables["FAULT"] = "status";
    const Run run = run_render({"--share", "gpu=50"}, variables);
    REQUIRE(run.code == 0);
    CHECK(run.says("fault fired: status"));
    CHECK(run.json.text("/devices/0/state") == "failed");
    CHECK(run.picture == run_render({}).picture);
}

TEST_CASE("a GPU that cannot run the default work-group uses the largest that it can") {
    Variables variables = fake_gpus(1);
    variables["FAKE_GROUP_LIMIT"] = "24";
    const Run run = run_render({"--devices", "gpu"}, variables);
    REQUIRE(run.code == 0);
    CHECK(run.says("fault fired: work-group"));
    CHECK(run.json.number("/devices/0/work_group") == 24);
}

TEST_CASE("a hang loses no sample, and does not keep the program from ending") {
    check_dropped("hang", mid_render, "failed", "it hung");
}

TEST_CASE("corrupt results are never merged") {
    check_dropped("corrupt", at_once, "excluded", "corrupt");
    check_dropped("corrupt", mid_render, "excluded", "corrupt");
}

TEST_CASE("a device that computes wrongly is excluded, by its known answer or by a lease's probes") {
    check_dropped("wrong", at_once, "excluded", "known samples differ");
    check_dropped("wrong", mid_render, "excluded", "known samples differ");
}

TEST_CASE("black results with a good checksum are never merged") {
    check_dropped("black", at_once, "excluded", "known samples differ");
    check_dropped("black", mid_render, "excluded", "known samples differ");
}

TEST_CASE("a slow device, and results that come after their work was reissued, change nothing") {
    // The override makes the render wait until both parts are ready.
    survive("slow", at_once, {"--size", "4x32768", "--spp", "4", "--cpu-split", "2", "--work-group", "1"});
    survive("stall", mid_render);
}

TEST_CASE("with no device left, the picture is saved and called partial") {
    // Without a work-group size, a slow machine would spend those launches on tuning.
    Variables variables = fake_gpus(2);
    variables.insert({{"FAULT", "launch"}, {"FAULT_LAUNCH", mid_render}});
    const Run run = run_render(
        {"--size", "4x32768", "--spp", "1000", "--devices", "gpu", "--work-group", "1"}, variables);
    INFO(run.err);
    CHECK(run.code == 1);
    CHECK(run.says("fault fired: launch"));
    CHECK(run.says("the picture is partial"));
    CHECK(run.json.text("/partial") == "true");
    CHECK(run.brightness > 0);
}

TEST_CASE("if no device passes its known answer, no picture is written") {
    Variables variables = fake_gpus(1);
    variables["FAULT"] = "wrong";
    const Run run = run_render({"--devices", "gpu"}, variables);
    CHECK(run.code == 1);
    CHECK(run.says("fault fired: wrong"));
    CHECK(run.says("nothing was rendered"));
    CHECK(run.picture.empty());
}
