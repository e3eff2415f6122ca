#include <doctest/doctest.h>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

namespace {

const std::string& exact_picture() {
    static const Run run = run_render({"--exact"});
    REQUIRE_MESSAGE(run.brightness > 0.01, run.err);
    return run.picture;
}

}  // namespace

TEST_CASE("with --exact, a GPU and a CPU sharing a picture give the bytes of either") {
    const Run run = run_render({"--exact", "--share", "gpu=50"}, fake_gpus(1));
    CHECK(run.json.number("/devices/0/samples") > 0);
    CHECK(run.json.number("/devices/1/samples") > 0);
    CHECK(run.picture == exact_picture());
    CHECK(run_render({}).picture != exact_picture());
}

TEST_CASE("an exact checkpoint resumes on another kind of device, and only with --exact") {
    const TemporaryFolder folder;
    const std::string checkpoint = folder / "render.ckpt";
    const Run start =
        run_render({"--exact", "--checkpoint", checkpoint, "--spp", "11", "--devices", "gpu"}, fake_gpus(1));
    REQUIRE(start.code == 0);
    CHECK(run_render({"--checkpoint", checkpoint, "--resume"}).says("--exact was on and is now off"));
    CHECK(run_render({"--exact", "--checkpoint", checkpoint, "--resume"}).picture == exact_picture());
}

TEST_CASE("with --exact, a device that is off in the last bit is excluded") {
    const Variables fault{{"FAULT", "last-bit"}, {"FAULT_SPARES", "1"}};
    const Run run = run_render({"--exact", "--cpu-split", "2", "--work-group", "1"}, fault);
    CHECK(run.says("fault fired: last-bit"));
    CHECK(run.json.text("/devices/1/state") == "excluded");
    CHECK(run.picture == exact_picture());
    CHECK(run_render({"--cpu-split", "2", "--work-group", "1"}, fault).json.text("/devices/1/state") == "ok");
}

TEST_CASE("a device whose fast build alone is wrong is kept, and renders with the exact one") {
    // Its second launch is the known answer, and its third has the first probes of a lease.
    for (const char* launch : {"0", "2"}) {
        CAPTURE(launch);
        const Run run = run_render({}, {{"FAULT", "wrong-if-fast"}, {"FAULT_LAUNCH", launch}});
        CHECK(run.says("fault fired: wrong-if-fast"));
        CHECK(run.json.text("/devices/0/state") == "ok");
        CHECK(run.picture == exact_picture());
    }
}
