#include "engine/graph/ies.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <string>

#include "engine/base/error.hpp"
#include "engine/graph/machine.hpp"
#include "engine/graph/node_types.hpp"

namespace equilux::test {
namespace {

std::string ies_file(const std::string& counts_and_type, const std::string& measurements) {
    return "IESNA:LM-63-2002\n[TEST] 7\nTILT=NONE\n1 1000 1 " + counts_and_type + " 2 0 0 0\n1 1 60\n" +
           measurements + "\n";
}

/// What an `ies` node gives in a direction, which is in degrees as type C measures them.
double candelas(const std::string& file, double azimuth, double inclination) {
    const auto table = ies_table(file);
    const auto type = std::ranges::find(kernel_node_types(), "ies", &NodeType::name);
    const double around = azimuth * std::numbers::pi / 180, up = inclination * std::numbers::pi / 180;
    const auto operation = static_cast<kernel::uint>(type->operation | (table.size() + 4) << 8);
    std::vector<kernel::float4> program{
        std::bit_cast<kernel::float4>(kernel::Instruction{operation, 0, 0, 0}),
        {static_cast<float>(-std::sin(around) * std::sin(up)),
         static_cast<float>(-std::cos(around) * std::sin(up)), static_cast<float>(-std::cos(up)), -1},
        {1, 1, 1, -1},
        {}};  // its output goes to register 0
    for (const auto& row : table) program.push_back({row[0], row[1], row[2], row[3]});
    program.emplace_back();
    kernel::float4 result{};
    kernel::run_program(program.data(), nullptr, &result, nullptr);
    return result.x / 0.0706650768;  // Cycles' watts for a candela
}

doctest::Approx about_candelas(double value) {
    return doctest::Approx(value).epsilon(1e-4);
}

TEST_CASE("an IES lamp is as bright as was measured, and dark beyond its angles") {
    const std::string file =
        ies_file("4 4 1", "0 30 60 90\n0 100 200 360\n1 2 3 4\n1 6 7 8\n1 10 11 12\n1 2 3 4");
    CHECK(candelas(file, 100, 30) == about_candelas(6));
    CHECK(candelas(file, 200, 60) == about_candelas(11));
    CHECK(candelas(file, 100, 45) == about_candelas((9 * (6 + 7) - (1 + 8)) / 16.0));
    CHECK(candelas(file, 100, 91) == 0);
}

TEST_CASE("an IES file's symmetries fill the circle") {
    const std::string quarter = ies_file("3 3 1", "0 45 90\n0 30 90\n1 2 1\n1 5 1\n1 9 1");
    for (const double azimuth : {30, 150, 210, 330})
        CHECK(candelas(quarter, azimuth, 45) == about_candelas(5));
    const std::string half = ies_file("3 3 1", "0 45 90\n0 30 180\n1 2 1\n1 5 1\n1 9 1");
    CHECK(candelas(half, 330, 45) == about_candelas(5));
    CHECK(ies_table(ies_file("3 3 1", "0 45 90\n90 120 270\n1 2 1\n1 5 1\n1 9 1")) == ies_table(half));
    CHECK(ies_table(ies_file("2 1 1", "0 90\n0\n3 4")) ==
          ies_table(ies_file("2 2 1", "0 90\n0 360\n3 4 3 4")));
    CHECK(ies_table(ies_file("2 3 1", "0 90\n0 120 240\n1 2 3 4 5 6")) ==
          ies_table(ies_file("2 4 1", "0 90\n0 120 240 360\n1 2 3 4 5 6 1 2")));
}

TEST_CASE("IES types A and B lie where Cycles puts them") {
    const std::string measurements = "-60 10 60\n0 20 50\n1 2 1\n1 5 1\n1 9 1";
    for (const double side : {-20, 20}) {
        CHECK(candelas(ies_file("3 3 3", measurements), 180 + side, 100) == about_candelas(5));
        CHECK(candelas(ies_file("3 3 2", measurements), 100, 90 + side) == about_candelas(5));
    }
    CHECK(candelas(ies_file("3 3 3", "-60 10 60\n-40 20 50\n1 2 1\n1 5 1\n1 9 1"), 160, 100) ==
          about_candelas(5));
}

TEST_CASE("IES files are read as people save them") {
    const auto plain = ies_table(ies_file("2 1 1", "0 90\n0\n6 12"));
    for (const char* text : {
             "\xEF\xBB\xBFTILT=NONE\r\n1,1000,1,2,1,1,2,0,0,0\r\n1,1,60\r\n0,90\r\n0\r\n6,12\x1A",
             "[MORE] no TILT=here\rTILT = NONE\r1 -1 1. 2.0 1 1 2 -.1 0 0\r1 1 60\r0\t+90\r0\r6 1.2E1\rEND",
             "IESNA91\nTILT=INCLUDE\n1\n3\n0 45 90\n1 .9 .8\n1 1000 1 2 1 1 2 0 0 0 1 1 60 0 90 0 6 12",
             "IESNA91\nTILT=lamp 2.tlt\n1 1000 4 2 1 1 2 0 0 0 0.5 2 60 0 90 0 1.5 3",
         }) {
        CAPTURE(text);
        CHECK(ies_table(text) == plain);
    }
}

TEST_CASE("a bad or huge IES file is refused with the cause") {
    const std::pair<std::string, const char*> files[] = {
        {"", "TILT="},
        {std::string((16 << 20) + 1, ' '), "16 MiB"},
        {"TILT=INCLUDE\n1 1e9", "the number of tilts"},
        {ies_file("2 1 1", "0 90\n0\n6"), "ends where it should have a measurement"},
        {ies_file("2 1 1", "0 90\n0\n6 h\xE9ll"), "\"h?ll\""},
        {ies_file("2 1 1", "0 nan\n0\n6 7"), "a vertical angle"},
        {ies_file("2 1 1", "90 0\n0\n6 7"), "do not rise"},
        {ies_file("2 1 4", "0 90\n0\n6 7"), "photometric type"},
        {ies_file("-2 1 1", ""), "number of vertical angles"},
        {ies_file("2 2000000000 1", ""), "number of horizontal angles"},
        {ies_file("3000 3000 1", ""), "the limit is 300000"},
        {ies_file("1 1 1", "0\n0\n6"), "only one angle"},
        {"TILT=NONE\n1 1 1e12 2 1 1 2 0 0 0 1e12 1e12 60 0 90 0 6 7", "too large"},
    };
    for (const auto& file : files)
        CHECK_THROWS_WITH_AS(ies_table(file.first), doctest::Contains(file.second), InputError);
}

}  // namespace
}  // namespace equilux::test
