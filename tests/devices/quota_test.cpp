#include <doctest/doctest.h>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

TEST_CASE("a CPU quota limits the threads of either kind of CPU device" * doctest::skip(under_asan)) {
    const FakeSystem system;
    system.put("proc/self/cgroup", "0::/\n");
    Variables machine =
        system.variables({{"HWLOC_SYNTHETIC", "pack:1 core:16 pu:1"}, {"POCL_MAX_PTHREAD_COUNT", "16"}});
    const auto cpu_units = [&](const char* devices) {
        const FlatJson json = run_json({"devices", "--devices", devices}, machine).json;
        double units = 0;
        for (const std::string& device : json.items("/devices")) {
            if (json.text(device + "/type") == "cpu" && json.text(device + "/state") == "ok")
                units += json.number(device + "/compute_units");
        }
        return units;
    };
    system.put("sys/fs/cgroup/cpu.max", "max 100000\n");
    CHECK(cpu_units("cpu") == 16);

    system.put("sys/fs/cgroup/cpu.max", "350000 100000\n");
    CHECK(cpu_units("cpu") == 4);
    CHECK(cpu_units("native") == 4);
    const Run run = run_render({}, machine);
    CHECK(run.json.number("/devices/0/compute_units") == 4);
    CHECK(run.picture == run_render({}).picture);

    machine["HWLOC_SYNTHETIC"] = "pack:2 [numa(memory=4GB)] core:8 pu:1";
    CHECK(cpu_units("cpu") == 4);
    CHECK(cpu_units("native") == 4);

    machine.merge(fake_gpus(1));
    CHECK(cpu_units("all") == 3);

    system.put("sys/fs/cgroup/cpu.max", "50000 100000\n");
    CHECK(cpu_units("all") == 1);
}
