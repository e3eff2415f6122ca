#include <doctest/doctest.h>

#include "engine/io/load.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/program.hpp"

namespace equilux::test {
namespace {

/// Compares a scene of scenes/check with the picture that make-reference got from Mitsuba 3.
/// Mitsuba loses the light that meets a second microfacet. No surface here is very rough, so that shows only
/// at grazing angles.
void check_against_mitsuba(const std::string& name, const std::string& spp, double worst_block = 0.1,
                           double light_kept = 0) {
    const std::filesystem::path scene = source_folder() / "scenes/check" / name;
    const TemporaryFolder folder;
    const Outcome outcome = run(equilux_command({"render", scene.string() + ".scn", "--size", "64x48",
                                                 "--spp", spp, "--devices", "cpu", "-o", folder / "a.pfm"}));
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    const Difference found =
        difference(read_pfm(folder / "a.pfm"),
                   read_pfm(source_folder() / "tests/models/references" / (name + ".pfm")), 16, 12);
    CHECK(std::abs(found.bias - light_kept) < 0.0075);
    CHECK(found.worst < worst_block);
}

TEST_CASE("a room with an area light matches Mitsuba") {
    check_against_mitsuba("room", "1024");
}

TEST_CASE("rough metals under a panorama, through a lens, match Mitsuba") {
    check_against_mitsuba("metals", "1024", 0.15);
}

TEST_CASE("colour, opacity and emission maps match Mitsuba") {
    check_against_mitsuba("textures", "512");
}

TEST_CASE("point, spot and directional lights match Mitsuba") {
    check_against_mitsuba("lamps", "512");
}

TEST_CASE("clear and frosted glass match Mitsuba") {
    // glTF prescribes Schlick's approximation, which at 55 degrees reflects a fifth less than Fresnel's
    // equations.
    // The frosted ball keeps the light that Mitsuba loses around its rim.
    check_against_mitsuba("glass", "1024", 0.25, 0.0075);
}

TEST_CASE("the shipped still life loads without a warning, and is lit by its own lamps") {
    const LoadedScene loaded = load_scene(source_folder() / "scenes/still-life.glb");
    CHECK(loaded.warnings.empty());
    CHECK(loaded.scene.environment == Environment{});
}

}  // namespace
}  // namespace equilux::test
