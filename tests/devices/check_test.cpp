#include <doctest/doctest.h>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

TEST_CASE("devices --check passes a good device, and says why a bad one fails") {
    Variables broken_gpu = fake_gpus(1);
    broken_gpu["FAULT"] = "build";
    const Run run =
        run_on_pocl({"devices", "--check", "--devices", "gpu,native", "--cpu-split", "none"}, broken_gpu);
    INFO(run.out, run.err);
    CHECK(run.code == 1);
    CHECK(run.out.find("FAILED: building the kernels failed") < run.out.find("cpu0"));
    CHECK(run.out.find("FAILED", run.out.find("cpu0")) == std::string::npos);
    CHECK(run.out.find("8 of 16 checks passed") != std::string::npos);
}
