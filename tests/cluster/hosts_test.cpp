#include "engine/cluster/hosts.hpp"

#include <doctest/doctest.h>

#include "engine/backends/devices.hpp"

namespace equilux::test {

namespace {

using Units = std::vector<std::vector<int>>;
using Names = std::vector<std::string>;

Device gpu(const std::string& id, const std::string& address) {
    return {.info = {id, "GPU", DeviceType::Gpu}, .hardware_address = address, .default_units = 100};
}

Device cpu(const std::string& id, int units) {
    return {.info = {id, "CPU", DeviceType::Cpu}, .default_units = units};
}

}  // namespace

TEST_CASE(
    "binding gets a warning if it leaves CPUs idle or a rank one core, and not if it only divides a host") {
    const auto rank = [](std::vector<int> cpus, bool one_core = false, const char* host = "a") {
        return Survey{host, std::move(cpus), {}, {4, one_core}};
    };
    CHECK_FALSE(binding_warning({rank({0, 1, 2, 3}), Survey{}}));
    CHECK_FALSE(binding_warning({rank({0, 1}), rank({2, 3})}));
    CHECK(binding_warning({rank({0, 1, 2, 3}), rank({2, 3}, false, "b")}) ==
          "rank 1 is bound to only 2 of its host's 4 CPUs; start mpirun with --bind-to none");
    CHECK(binding_warning({rank({0, 1}, true), rank({2, 3}, true)}));
}

TEST_CASE("ranks on one host divide its GPUs and cores, and another host keeps its own") {
    const Survey here{"a", {0}, {gpu("gpu0", "1"), gpu("gpu1", "2"), gpu("gpu2", ""), cpu("cpu0", 7)}};
    Survey there = here;
    there.host = "b";
    CHECK(divide_hosts({here, there, here}) == Units{{100, 0, 100, 4}, {100, 100, 100, 7}, {0, 100, 0, 3}});
}

TEST_CASE("what the launcher has already divided is not divided again") {
    CHECK(divide_hosts({{"a", {0, 1}, {gpu("gpu0", "1"), cpu("cpu0", 2)}},
                        {"a", {2, 3}, {gpu("gpu0", "2"), cpu("cpu0", 2)}},
                        {"a", {2, 3}, {gpu("gpu0", "2"), cpu("cpu0", 2)}}}) ==
          Units{{100, 2}, {100, 1}, {0, 1}});
}

TEST_CASE("a core is shared only by a rank that would otherwise be idle") {
    const Survey two_parts{"a", {0, 1}, {cpu("cpu0.0", 1), cpu("cpu0.1", 1)}};
    CHECK(divide_hosts({two_parts, two_parts}) == Units{{1, 0}, {0, 1}});
    CHECK(divide_hosts({two_parts, two_parts, two_parts, {}}) == Units{{1, 0}, {0, 1}, {1, 0}, {}});
}

TEST_CASE("a name means every rank's device, unless it starts with a rank") {
    const Names names{"gpu", "rank1", "rank2.cpu0.1", "rank10.cpu"};
    CHECK(names_for_rank(names, 0, 11) == Names{"gpu"});
    CHECK(names_for_rank(names, 1, 11) == Names{"gpu", "all"});
    CHECK(names_for_rank(names, 2, 11) == Names{"gpu", "cpu0.1"});
    for (const char* wrong : {"rank3", "rank", "rank-1", "rank1x.gpu0"})
        CHECK_THROWS_WITH_AS(names_for_rank({wrong}, 0, 3), doctest::Contains("rank0 to rank2"), InputError);

    const WorkerInfo device{"rank1.cpu0.1", "CPU", DeviceType::Cpu, 1, "a"};
    for (const char* name :
         {"all", "cpu", "cpu0", "cpu0.1", "rank1", "rank1.cpu", "rank1.cpu0", "rank1.cpu0.1"})
        CHECK_MESSAGE(is_called(device, name), std::string(name));
    for (const char* name : {"gpu", "cpu0.0", "rank", "rank10", "rank0.cpu0", "rank1.gpu"})
        CHECK_MESSAGE(!is_called(device, name), std::string(name));
}

}  // namespace equilux::test
