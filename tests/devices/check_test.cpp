#include <doctest/doctest.h>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

TEST_CASE("devices --check passes a good device, and names what a bad one fails") {
    const Arguments check{"devices", "--check", "--cpu-split", "none"};
    const Run good = run_on_pocl(check);
    INFO(good.out, good.err);
    CHECK(good.code == 0);
    CHECK(good.out.find("4 of 4 checks passed") != std::string::npos);

    const Run bad = run_on_pocl(check, {{"FAULT", "wrong-if-fast"}});
    INFO(bad.out);
    CHECK(bad.code == 1);
    CHECK(bad.out.find("FAILED: its fast kernels are in doubt") != std::string::npos);
    CHECK(bad.out.find("2 of 4 checks passed") != std::string::npos);
}
