#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>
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
    std::ptrdiff_t programs() const {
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
