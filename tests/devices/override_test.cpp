#include <cmath>

#include <doctest/doctest.h>

#include "engine/base/files.hpp"
#include "tests/devices/runs.hpp"

using namespace equilux;
using namespace equilux::test;

namespace {

const Variables eight_threads{{"POCL_MAX_PTHREAD_COUNT", "8"}};

const Run& automatic() {
    static const Run run = run_render({});
    REQUIRE_FALSE(run.picture.empty());
    return run;
}

}  // namespace

TEST_CASE("a manual 80:20 ends within 2 points, with the same bytes as automatic") {
    for (const char* shares : {"cpu0.0=4,cpu0.1=1", "cpu0.0=80"}) {
        const Run run = run_render({"--cpu-split", "2", "--share", shares});
        CHECK(std::abs(run.json.number("/devices/0/share") - 0.8) < 0.02);
        CHECK(run.picture == automatic().picture);
    }
}

TEST_CASE("the work-group size does not change a byte") {
    for (const char* size : {"1", "2", "3", "96"}) {
        const Run run = run_render({"--work-group", size});
        CHECK(run.json.text("/devices/0/work_group") == size);
        CHECK(run.picture == automatic().picture);
    }
}

TEST_CASE("a work-group that cannot run is refused with the largest that can, and why") {
    const Run cpu = run_render({"--work-group", "4096"});
    CHECK(cpu.code == 2);
    CHECK(cpu.says("the largest that can is 256, because a larger one can overflow"));
    CHECK(cpu.picture.empty());

    const Run gpu = run_render({"--work-group", "224"}, fake_gpus(1));
    CHECK(gpu.code == 2);
    CHECK(gpu.says("fault fired: work-group"));
    CHECK(gpu.says("gpu0: a work-group of 224 cannot run; the largest that can is 100, because the kernel"));
}

TEST_CASE("compute units are dealt among a CPU's parts, and do not change a byte") {
    const Run run = run_render({"--cpu-split", "2", "--compute-units", "cpu0=5"}, eight_threads);
    CHECK(run.json.number("/devices/0/compute_units") == 3);
    CHECK(run.json.number("/devices/1/compute_units") == 2);
    CHECK(run.picture == automatic().picture);

    const Run too_many = run_render({"--compute-units", "cpu0=9"}, eight_threads);
    CHECK(too_many.code == 2);
    CHECK(too_many.says("expected 1 to 8"));
}

TEST_CASE("a GPU and a CPU share a picture, and a bare work-group is for the GPU") {
    const Run run = run_render({"--share", "gpu=1,cpu=1", "--work-group", "96", "--compute-units", "gpu0=1"},
                               fake_gpus(1));
    REQUIRE(run.code == 0);
    CHECK(run.json.text("/devices/0/type") == "gpu");
    CHECK(run.json.number("/devices/0/work_group") == 96);
    CHECK(run.json.number("/devices/0/compute_units") == 1);
    CHECK(run.json.number("/devices/1/work_group") != 96);  // another test may have tuned it
    CHECK(std::abs(run.json.number("/devices/0/share") - 0.5) < 0.02);
    CHECK(run.brightness == doctest::Approx(automatic().brightness).epsilon(0.005));
}

TEST_CASE("two identical GPUs are both used, and give the bytes of one") {
    const Run both = run_render({"--devices", "gpu", "--share", "gpu1=50"}, fake_gpus(2));
    REQUIRE(both.code == 0);
    CHECK(both.json.items("/devices").size() == 2);
    CHECK(both.json.number("/devices/1/samples") > 0);
    CHECK(both.picture == run_render({"--devices", "gpu1"}, fake_gpus(2)).picture);
}

TEST_CASE("eight parts of a CPU do not crash their runtime") {
    for (int turn = 0; turn < 8; ++turn) {
        const Run run = run_render({"--cpu-split", "8", "--work-group", "1"}, eight_threads);
        CHECK(run.code == 0);
        CHECK(run.picture == automatic().picture);
    }
}

TEST_CASE("a trace has a named track for each device, and accounts for every sample") {
    const TemporaryFolder folder;
    const Run run =
        run_render({"--cpu-split", "2", "--share", "cpu0.0=30", "--trace", folder / "trace.json"});
    const FlatJson trace(read_file(folder / "trace.json"));
    std::map<std::string, double> samples;
    std::map<std::string, std::string> tracks;
    for (const std::string& event : trace.items("/traceEvents")) {
        if (trace.text(event + "/ph") == "M")
            tracks[trace.text(event + "/tid")] = trace.text(event + "/args/name");
        if (trace.text(event + "/name") != "lease") continue;
        const std::string& id = trace.text(event + "/args/device");
        CHECK(tracks[trace.text(event + "/tid")].starts_with(id));
        samples[id] += trace.number(event + "/args/counted_samples");
    }
    CHECK(samples["cpu0.0"] == run.json.number("/devices/0/samples"));
    CHECK(samples["cpu0.1"] == run.json.number("/devices/1/samples"));
}
