#include <doctest/doctest.h>

#include "engine/base/files.hpp"
#include "tests/devices/runs.hpp"

using namespace equilux;
using namespace equilux::test;
using doctest::Approx;

namespace {

Run bench(Arguments arguments, const Variables& variables = {}) {
    arguments.insert(arguments.begin(), {"bench", "--size", "100x70", "--spp", "32", "--cpu-split", "none"});
    return run_json(arguments, variables);
}

std::vector<std::filesystem::path> tuned_sizes_in(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.path().extension() == ".work-group") found.push_back(entry.path());
    }
    return found;
}

}  // namespace

TEST_CASE("bench times each device alone, then all together") {
    const TemporaryFolder folder;
    const Run run = bench({"--cpu-split", "2", "--trace", folder / "trace.json"});
    REQUIRE(run.code == 0);
    CHECK(FlatJson(read_file(folder / "trace.json")).items("/traceEvents").size() > 10);
    REQUIRE(run.json.items("/solo").size() == 2);
    CHECK(run.json.text("/solo/1/devices/0/id") == "cpu0.1");
    double summed = 0;
    for (const std::string& solo : run.json.items("/solo")) {
        CHECK(run.json.number(solo + "/devices/0/samples") == 100 * 70 * 32);
        summed += run.json.number(solo + "/samples_per_second");
    }
    CHECK(run.json.number("/together/samples") == 100 * 70 * 32);
    CHECK(run.json.number("/efficiency") == Approx(run.json.number("/together/samples_per_second") / summed));
}

TEST_CASE("bench goes on without a device that fails, and fails without any") {
    const Run run = bench({"--cpu-split", "2"}, {{"FAULT", "wrong"}, {"FAULT_SPARES", "1"}});
    REQUIRE(run.code == 0);
    CHECK(run.json.text("/together/devices/1/state") == "excluded");
    CHECK(run.json.number("/together/devices/0/share") == 1);
    CHECK(bench({}, {{"FAULT", "wrong"}}).code == 1);
}

TEST_CASE("bench --scaling doubles the compute units up to all of them") {
    const Run run = bench({"--scaling"}, {{"POCL_MAX_PTHREAD_COUNT", "3"}});
    std::string units;
    for (const std::string& step : run.json.items("/scaling/0/steps")) {
        units += run.json.text(step + "/compute_units");
        CHECK(run.json.number(step + "/speed_up") > 0);
    }
    CHECK(units == "123");
}

TEST_CASE("tuning and a sweep survive sizes that fail; the result is cached, and rebuilt if damaged") {
    const TemporaryFolder cache;
    Variables variables = fake_gpus(1);
    variables["XDG_CACHE_HOME"] = cache.path();

    REQUIRE(run_render({"--devices", "gpu"}, variables).code == 0);
    CHECK_MESSAGE(tuned_sizes_in(cache.path()).empty(), "a short render is not tuned");

    // Only tuning tries a size that fails.
    const auto tunes = [&] {
        const Run run = bench({"--devices", "gpu"}, variables);
        CHECK(run.json.number("/together/devices/0/work_group") <= 100);
        return run.says("fault fired: work-group");
    };
    CHECK(tunes());
    CHECK_FALSE(tunes());
    REQUIRE(tuned_sizes_in(cache.path()).size() == 1);
    const std::filesystem::path entry = tuned_sizes_in(cache.path()).front();
    write_file(entry, read_file(entry) + "0");
    CHECK(tunes());

    const Run run = bench({"--devices", "gpu", "--sweep"}, variables);
    REQUIRE(run.json.items("/sweep/0/sizes").size() > 4);
    for (const std::string& size : run.json.items("/sweep/0/sizes")) {
        const bool runs = run.json.number(size + "/work_group") <= 100;
        CHECK((run.json.number(size + "/samples_per_second") > 0) == runs);
        CHECK(run.json.has(size + "/reason") != runs);
    }
}
