#include <sched.h>

#include <doctest/doctest.h>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

namespace {

std::vector<std::string> allowed_cpus() {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    std::vector<std::string> cpus;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &set)) cpus.push_back(std::to_string(cpu));
    }
    return cpus;
}

const bool one_cpu = allowed_cpus().size() < 2;

/// Two nodes of one real CPU each. Threads can be bound to them only if hwloc takes them for this system.
Variables two_nodes(bool can_bind) {
    const std::vector<std::string> cpus = allowed_cpus();
    return {
        {"HWLOC_SYNTHETIC", "pack:2 [numa(memory=4GB)] core:1 pu:1(indexes=" + cpus[0] + ',' + cpus[1] + ')'},
        {"HWLOC_THISSYSTEM", can_bind ? "1" : "0"}};
}

}  // namespace

TEST_CASE("two NUMA nodes give two bound sub-devices, and the bytes of the whole CPU" *
          doctest::skip(one_cpu)) {
    const FlatJson json = run_json({"devices"}, two_nodes(true)).json;
    REQUIRE(json.items("/devices").size() == 2);
    for (const std::string node : {"0", "1"}) {
        CHECK(json.text("/devices/" + node + "/id") == "cpu0." + node);
        CHECK(json.text("/devices/" + node + "/numa_node") == node);
        CHECK(json.text("/devices/" + node + "/partition") == "numa-by-counts");
    }
    const Run run = run_render({"--cpu-split", "numa", "--share", "cpu0.0=50"}, two_nodes(true));
    REQUIRE(run.code == 0);
    CHECK(run.picture == run_render({}).picture);
}

TEST_CASE("a split whose threads are not bound is never called NUMA" * doctest::skip(one_cpu)) {
    for (const Run& run : {run_json({"devices"}, two_nodes(false)),
                           run_json({"devices", "--cpu-split", "2"}, two_nodes(true))}) {
        CHECK(run.json.text("/devices/1/partition") == "counts");
        CHECK(run.json.text("/devices/1/numa_node") == "null");
    }
}

TEST_CASE("taskset limits the nodes and the compute units" * doctest::skip(one_cpu)) {
    const Arguments taskset{"taskset", "-c", allowed_cpus()[1]};
    const FlatJson json = run_json({"devices"}, two_nodes(true), taskset).json;
    REQUIRE(json.items("/devices").size() == 1);
    CHECK(json.text("/devices/0/numa_node") == "1");

    const Run run = run_render({}, {}, taskset);
    CHECK(run.json.number("/devices/0/compute_units") == 1);
    CHECK(run.picture == run_render({}).picture);
}

TEST_CASE("a CPU with cores to spare leaves one to feed each GPU that is in use") {
    const FakeSystem with_no_quota;
    Variables variables = under_asan ? fake_gpus(2) : with_no_quota.variables(fake_gpus(2));
    variables["HWLOC_SYNTHETIC"] = "pack:1 core:16 pu:1";
    const auto cpu_units = [&](const char* threads, const char* devices) {
        variables["POCL_MAX_PTHREAD_COUNT"] = threads;
        return run_json({"devices", "--devices", devices}, variables).json.number("/devices/2/compute_units");
    };
    CHECK(cpu_units("16", "all") == 14);
    CHECK(cpu_units("16", "gpu1,cpu") == 15);
    CHECK(cpu_units("16", "cpu") == 16);
    CHECK(cpu_units("4", "all") == 4);
}
