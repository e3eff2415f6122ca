#include <doctest/doctest.h>

#include "tests/devices/runs.hpp"

using namespace equilux::test;

TEST_CASE("a driver's name stays text in JSON and on the terminal") {
    const Variables driver{{"FAKE_NAME", "\"A\\B\" %s%n {0} \x1b[2J\r\xff é"}};
    const std::string in_json = "\"A\\B\" %s%n {0} \x1b[2J\r\uFFFD é";
    const std::string on_terminal = R"("A\B" %s%n {0} \x1b[2J\r\xff é)";

    CHECK(run_json({"devices"}, driver).json.text("/devices/0/name") == in_json);
    const Run render = run_render({}, driver);
    CHECK(render.json.text("/devices/0/name") == in_json);

    Variables broken = driver;
    broken["FAULT"] = "build";
    for (const std::string& printed :
         {render.out, run_render({}, broken).err, run_on_pocl({"devices"}, driver).out,
          run_on_pocl({"bench", "--size", "32x32", "--spp", "1"}, driver).out}) {
        CAPTURE(printed);
        CHECK(printed.find(on_terminal) != std::string::npos);
        CHECK(printed.find_first_of("\x1b\r\xff") == std::string::npos);
    }
}
