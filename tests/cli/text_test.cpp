#include <doctest/doctest.h>

#include "tests/cli/workspace.hpp"

namespace equilux::test {
namespace {

TEST_CASE("a German locale changes no number that is read or written") {
    const Workspace here;
    REQUIRE(run({{"localedef", "-i", "de_DE", "-f", "ISO-8859-1", here / "de_DE"}}).code == 0);
    const Environment german{{"LOCPATH", here.path()}, {"LC_ALL", "de_DE"}};
    REQUIRE(run({{"locale", "decimal_point"}, german}).out == ",\n");

    write_file(here / "glow.scn", glow_scene);
    const Words arguments{"glow.scn", "--time", "600.5", "--fov", "40.5", "--report", "a.json"};
    const std::string expected = here.pfm(arguments, {{"LC_ALL", "C"}});
    CHECK((here.pfm(arguments, german) == expected));
    const std::string report = read_file(here / "a.json");
    CHECK(has(report, "\"samples\": 4800,"));
    CHECK(has(report, "\"share\": 1.0,"));
}

TEST_CASE("names from files and arguments cannot command the terminal") {
    const Workspace here;
    const std::string name = "é'%s{0}\x1b[2J\a\x7f\xc2\x9b\xff";
    const std::string shown = R"(é'%s{0}\x1b[2J\x07\x7f\x9b\xff)";
    write_file(here / "lost.scn", "mesh \"" + name + ".obj\"\n");
    write_file(here / (name + ".scn"), "size 1\n" + glow_scene + "sphere\n");
    const Outcome rendered = here.render({name + ".scn", "-o", name + ".png"});
    CHECK(std::filesystem::exists(here / (name + ".png")));
    for (const std::string& printed :
         {rendered.out, rendered.err, here.render({"lost.scn", "-o", "a.png"}).err,
          here.render({"--lighting", name, "-o", "a.png"}).err, here.render({"--" + name}).err}) {
        CAPTURE(printed);
        CHECK(has(printed, shown));
        CHECK(printed.find_first_of("\x1b\a\x7f\x9b\xff") == std::string::npos);
    }
}

}  // namespace
}  // namespace equilux::test
