#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>

#include "engine/base/files.hpp"
#include "tests/devices/runs.hpp"

using namespace equilux::test;

namespace {

/// Equilux's own cache is empty, and PoCL keeps the tests' usual one.
struct ColdCache {
    TemporaryFolder cache;

    Variables with_gpus(int gpus) const {
        Variables variables = fake_gpus(gpus);
        variables.insert({{"XDG_CACHE_HOME", cache.path()},
                          {"POCL_CACHE_DIR", equilux::cache_folder().parent_path() / "pocl/kcache"},
                          {"COMPILE_GATE", cache / "gate"}});
        return variables;
    }
    Variables automatic(int gpus = 0) const {
        Variables variables = with_gpus(gpus);
        variables["EQUILUX_KERNELS"] = std::nullopt;
        return variables;
    }
    std::ptrdiff_t programs() const {
        if (!exists(cache / "equilux")) return 0;
        return std::ranges::count(std::filesystem::directory_iterator(cache / "equilux"), ".program",
                                  [](const std::filesystem::path& file) { return file.extension(); });
    }
    std::string gpu_compiles() const { return equilux::read_file(cache / "gate.log"); }
};

void wait_until(const std::function<bool()>& condition) {
    for (int tries = 0; !condition(); ++tries) {
        REQUIRE(tries < 12000);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

}  // namespace

TEST_CASE_FIXTURE(ColdCache,
                  "a compile that outlasts its render is finished once, and the next render has it") {
    // The shell reads the program's output to its end, as a script would.
    const Arguments through_a_pipe{"sh", "-c", R"("$@" 2>&1 | cat)", "sh"};
    for (int turn = 0; turn < 2; ++turn) {
        const Run run = run_render({}, with_gpus(1), through_a_pipe);
        INFO(run.out);
        CHECK(run.json.text("/partial") == "false");
        CHECK(run.json.text("/devices/0/reason") == "the render ended before it was ready");
        CHECK(run.out.find("still compiling") != std::string::npos);
        wait_until([&] { return exists(cache / "gate.log"); });
    }
    CHECK(programs() == 1);

    equilux::write_file(cache / "gate", "");
    wait_until([&] { return programs() == 2; });
    CHECK(run_render({}, with_gpus(1)).json.text("/devices/0/state") == "ok");
    CHECK(gpu_compiles() == "compile\n");
}

TEST_CASE_FIXTURE(ColdCache, "identical GPUs compile their program once, and load it side by side") {
    equilux::write_file(cache / "gate", "");
    Variables variables = with_gpus(1);
    variables.insert(
        {{"OPENCL_LAYERS", FAULT_LAYER ":" COPIES_LAYER}, {"FAKE_COPIES", "4"}, {"LOADS_TOGETHER", "4"}});
    const std::string expected = run_render({"--devices", "gpu"}, fake_gpus(1)).picture;
    for (const std::string own_handles : {"1", "0"}) {
        variables["FAKE_OWN_HANDLES"] = own_handles;
        const Run run = run_render({"--devices", "gpu", "--work-group", "32"}, variables);
        INFO(run.err);
        CHECK(run.json.items("/devices").size() == 4);
        CHECK(run.says("fault fired: loads together"));
        CHECK_FALSE(run.says("loads alone"));
        CHECK(run.picture == expected);
        // Workers that are on the very same GPU share its context.
        CHECK(run.says("fault fired: context"));
        CHECK((run.err.find("fired: context") == run.err.rfind("fired: context")) == (own_handles == "0"));
    }
    CHECK(gpu_compiles() == "compile\n");
}

TEST_CASE_FIXTURE(ColdCache,
                  "a short render on a CPU needs no compiler, and has the bytes of one that waits for it") {
    const Arguments model{source_folder() / "scenes/still-life.glb", "--size", "32x24", "--spp", "4"};
    Variables variables = automatic();
    variables["FAULT"] = "build";
    for (const Arguments& scene : {Arguments{"--spp", "4"}, model}) {
        const Run run = run_render(scene, variables);
        REQUIRE_MESSAGE(run.code == 0, run.err);
        CHECK(run.json.text("/devices/0/kernels") == "general");
        CHECK(run.json.text("/devices/0/id") == "cpu0");
        CHECK_FALSE(run.says("fault fired"));
        CHECK(run.picture == run_render(scene).picture);
    }
    CHECK(programs() == 0);
}

TEST_CASE_FIXTURE(ColdCache,
                  "a long one has its own program compiled, which takes over if it gives the same bytes") {
    const Arguments model{source_folder() / "scenes/still-life.glb", "--spp", "256"};
    const Run first = run_render({model[0], "--spp", "1000000", "--time", "2"}, automatic());
    REQUIRE_MESSAGE(first.code == 0, first.err);
    wait_until([&] { return programs() == 1; });

    const Run warm = run_render(model, automatic());
    CHECK(warm.json.text("/devices/0/kernels") == "specialised");
    Variables variables = automatic();
    variables["FAULT"] = "wrong";
    const Run wrong = run_render(model, variables);
    CHECK(wrong.says("fault fired: wrong"));
    CHECK(wrong.json.text("/devices/0/kernels") == "general");
    CHECK(wrong.json.text("/devices/0/state") == "ok");
    CHECK(wrong.picture == warm.picture);
}

TEST_CASE("a GPU's general programs give the bytes of the scene's own") {
    for (const char* scene : {"scenes/cornell.scn", "scenes/still-life.glb"}) {
        const auto render = [&](const char* kernels) {
            const Run run =
                run_render({source_folder() / scene, "--spp", "8", "--devices", "gpu", "--kernels", kernels},
                           fake_gpus(1));
            REQUIRE_MESSAGE(run.code == 0, run.err);
            CHECK(run.json.text("/devices/0/kernels") == kernels);
            return run.picture;
        };
        CHECK(render("general") == render("specialised"));
    }
}

TEST_CASE_FIXTURE(ColdCache, "a GPU renders with a general program until the scene's own is compiled") {
    const Arguments picture{"--devices", "gpu", "--spp", "2048"};
    const ColdCache other;
    equilux::write_file(other.cache / "gate", "");
    const Run expected = run_render(picture, other.with_gpus(1));

    equilux::write_file(cache / "gate", "");
    REQUIRE(run_render({"--devices", "gpu", "--spp", "1", "--kernels", "general"}, with_gpus(1)).code == 0);
    std::filesystem::remove(cache / "gate");
    std::future<Run> rendering =
        std::async(std::launch::async, [&] { return run_render(picture, automatic(1)); });
    // Besides that one, the other general programs have been begun, and after the first lease the scene's
    // own.
    wait_until([&] { return gpu_compiles() == "compile\ncompile\ncompile\n"; });
    for (const auto& file : std::filesystem::directory_iterator(other.cache / "equilux")) {
        if (file.path().extension() == ".program")
            equilux::write_file(cache / "equilux" / file.path().filename(), equilux::read_file(file.path()));
    }
    const Run run = rendering.get();
    REQUIRE_MESSAGE(run.code == 0, run.err);
    CHECK(run.json.text("/devices/0/kernels") == "specialised");
    CHECK(run.picture == expected.picture);
}
