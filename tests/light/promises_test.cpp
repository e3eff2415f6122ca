// The promises about devices and bytes, for a picture that photons light.

#include "tests/devices/runs.hpp"

#include <algorithm>
#include <array>
#include "tests/light/studio.hpp"

namespace equilux::test {
namespace {

struct Pond : Studio {
    Pond() { write_file(*this / "pond.scn", pond + in_the_dark + low_sun + "0\n"); }

    Run render_with(Arguments more, const Variables& variables = {}) const {
        more.insert(more.begin(), {*this / "pond.scn", "--size", "96x80", "--spp", "40"});
        const Run run = run_render(more, variables);
        INFO(run.err);
        REQUIRE(run.code == 0);
        REQUIRE(run.brightness > 0.2);
        return run;
    }
};

TEST_CASE_FIXTURE(Pond, "neither a split nor a resume shows in the bytes") {
    const std::string whole = render_with({}).picture;
    const Arguments split{"--cpu-split", "2", "--share", "cpu0.1=60"};
    const Run shared = render_with(split);
    CHECK(shared.picture == whole);
    CHECK(shared.json.number("/devices/0/samples") * shared.json.number("/devices/1/samples") > 0);

    render_with({"--spp", "13", "--checkpoint", *this / "saved"});
    CHECK(render_with({"--checkpoint", *this / "saved", "--resume"}).picture == whole);
}

TEST_CASE_FIXTURE(Pond, "a lost device loses no light, and one that is wrong only in its photons is caught") {
    const std::string whole = render_with({"--exact", "--devices", "native"}).picture;
    for (const auto& [fault, launch, state] : {std::array<std::string, 3>{"launch", "18", "failed"},
                                               {"wrong-photons", "0", "excluded"},
                                               {"wrong-photons", "18", "excluded"}}) {
        const Run run = render_with({"--exact", "--cpu-split", "2", "--share", "cpu0.1=60"},
                                    {{"FAULT", fault}, {"FAULT_LAUNCH", launch}, {"FAULT_SPARES", "1"}});
        INFO(run.err);
        CHECK(run.says("fault fired: " + fault));
        CHECK(run.json.text("/devices/1/state") == state);
        CHECK(run.picture == whole);
    }
}

TEST_CASE_FIXTURE(Pond, "with --exact, a small GPU beside a CPU gives the built-in device's bytes") {
    Variables variables = fake_gpus(1);
    variables["FAKE_MEMORY"] = "100000000";
    const Run run = render_with({"--exact", "--share", "gpu=50"}, variables);
    CHECK(run.json.number("/devices/0/samples") * run.json.number("/devices/1/samples") > 0);
    CHECK(run.picture == render_with({"--exact", "--devices", "native"}).picture);
}

TEST_CASE_FIXTURE(Studio, "a region has the photons of the whole picture") {
    const std::string lines = pond + in_the_dark + low_sun + "0";
    const Image whole = picture(lines, {"--no-learning", "--spp", "8"});
    const Image top = picture(lines, {"--no-learning", "--spp", "8", "--region", "0,0,24,5"});
    CHECK(mean_of(top) > 0.2);
    CHECK(std::ranges::search(whole.values, top.values).size() == top.values.size());
}

}  // namespace
}  // namespace equilux::test
