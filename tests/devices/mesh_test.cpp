#include <doctest/doctest.h>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

namespace {

Run render_mesh(Arguments arguments, const Variables& variables = {}) {
    arguments.insert(arguments.end(), {source_folder() / "scenes/still-life.glb", "--size", "4x32768",
                                       "--spp", "2", "--fov", "20"});
    return run_render(arguments, variables);
}

const std::string& whole_picture() {
    static const Run run = render_mesh({});
    REQUIRE_MESSAGE(run.brightness > 0.01, run.err);
    return run.picture;
}

}  // namespace

TEST_CASE("a model's picture is the same to the byte for any split, share and work-group") {
    const Run run = render_mesh({"--cpu-split", "2", "--share", "cpu0.1=70", "--work-group", "cpu0.1=3"});
    CHECK(run.json.text("/devices/1/work_group") == "3");
    CHECK(run.json.number("/devices/0/samples") > 0);
    CHECK(run.json.number("/devices/1/samples") > 0);
    CHECK(run.picture == whole_picture());
}

TEST_CASE("a device that goes wrong in the middle of a model costs no sample") {
    const Run run = render_mesh({"--cpu-split", "2", "--share", "cpu0.1=75"},
                                {{"FAULT", "wrong"}, {"FAULT_LAUNCH", "15"}, {"FAULT_SPARES", "1"}});
    CHECK(run.says("it computes wrongly"));
    CHECK(run.json.number("/devices/1/samples") > 0);
    CHECK(run.picture == whole_picture());
}

TEST_CASE("a device that is too small for a model is excluded with the reason") {
    Variables small_gpu = fake_gpus(1);
    small_gpu["FAKE_MEMORY"] = "65536";
    const Run run = render_mesh({}, small_gpu);
    CHECK(run.code == 0);
    CHECK(run.says("the scene is too big for it"));
    CHECK(run.json.text("/devices/0/state") == "excluded");
    CHECK(run.picture == whole_picture());
}
