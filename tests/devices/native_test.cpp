#include <doctest/doctest.h>
#include <sys/resource.h>

#include <filesystem>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

TEST_CASE("with no OpenCL platform, the built-in device renders") {
    const Variables bare{{"OCL_ICD_VENDORS", "absent.icd"}};
    const Run run = run_render({}, bare);
    REQUIRE(run.code == 0);
    CHECK(run.brightness == doctest::Approx(run_render({}).brightness).epsilon(0.01));
    CHECK(run_render({"--exact"}, bare).picture == run_render({"--exact"}).picture);
}

TEST_CASE("the built-in device is used only when asked for, if a runtime offers the CPU") {
    CHECK(run_json({"devices"}).json.items("/devices").size() == 1);
    const FlatJson json = run_json({"devices", "--devices", "native"}).json;
    CHECK(json.text("/devices/0/platform") == "built in");
    CHECK(json.text("/devices/0/state") == "ok");
    CHECK(json.text("/devices/1/state") == "excluded");
}

TEST_CASE("the built-in device gives a model the same bytes on any number of threads") {
    const Arguments model{source_folder() / "scenes/still-life.glb", "--devices", "native", "--spp", "8"};
    Arguments one_thread = model;
    one_thread.insert(one_thread.end(), {"--compute-units", "cpu0=1"});
    const Run run = run_render(model);
    CHECK(run.brightness > 0.01);
    CHECK(run.picture == run_render(one_thread).picture);
}

TEST_CASE("--low-priority spares a core, and lowers the threads that render") {
    const Variables four{{"POCL_MAX_PTHREAD_COUNT", "4"}};
    const auto units = [&](const Arguments& arguments) {
        return run_json(arguments, four).json.number("/devices/0/compute_units");
    };
    CHECK(units({"devices", "--low-priority"}) == std::max(1.0, units({"devices"}) - 1));
    CHECK(run_render({"--low-priority"}).picture == run_render({}).picture);

    const TemporaryFolder folder;
    Process job(
        equilux_command({"render", "--low-priority", "--time", "100", "--size", "64x64", "-o",
                         folder / "a.pfm", "--checkpoint", folder / "a.ckpt", "--checkpoint-every", "0.1"},
                        {{"OCL_ICD_VENDORS", "pocl.icd"}, {"POCL_MAX_PTHREAD_COUNT", "2"}}));
    job.wait_until([&] { return exists(folder / "a.pfm"); });
    int lowered = 0;
    for (const auto& task :
         std::filesystem::directory_iterator("/proc/" + std::to_string(job.id()) + "/task"))
        lowered += ::getpriority(PRIO_PROCESS, std::stoi(task.path().filename())) == 19 ? 1 : 0;
    CHECK(lowered >= 3);  // PoCL's two, and the one that feeds them
}
