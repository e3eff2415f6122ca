// Shadows and direct light, against answers that can be worked out.

#include <numbers>

#include "tests/light/studio.hpp"

namespace equilux::test {
namespace {

const std::string black = " colour 0 0 0 specular 0";

TEST_CASE_FIXTURE(Studio, "what casts no shadow casts none from any light") {
    const std::string roof = "mesh quad.obj scale 8 translate 0 1.5 0 casts_shadow no";
    for (const std::string& light :
         {std::string("environment colour 1 1 1\n"), std::string("environment sky\n"),
          joined({in_the_dark, low_sun, "60\n"}),
          joined({in_the_dark, "mesh quad.obj scale 4 translate 0 2 0 emission 1 1 1", black, "\n"})}) {
        CAPTURE(light);
        const std::string open = joined({from_above, grey_floor, light});
        const double expected = mean(open, {"--max-depth", "1"});
        CHECK(mean(joined({open, roof, black})) == within(0.01, expected));
        // Nor does glass let the light through a second time.
        CHECK(mean(joined({open, roof, clear_glass, " specular 0"}), {"--max-depth", "1"}) ==
              within(0.01, expected));
    }
}

TEST_CASE_FIXTURE(Studio,
                  "a glowing mesh casts shadows on a catcher, and a closed one does not shadow itself") {
    const std::string caught =
        from_above + "environment colour 0.01 0.01 0.01\nmesh quad.obj scale 8 shadow_catcher yes\n" +
        "mesh box.obj scale 0.3 translate 0 3 0 emission 500 500 500\n";
    CHECK(mean(caught) == within(0.03, 0.01));
    CHECK(mean(caught + "mesh quad.obj scale 2 translate 0 1 0" + black) < 0.0002);
}

TEST_CASE_FIXTURE(Studio, "a vast light is as bright under the edge between its triangles as elsewhere") {
    const std::string view = "camera 0 0.5 0  0 0 0\northographic 0.02\nnear 0\n" + in_the_dark + grey_floor;
    for (const char* corners : {"f 1 2 3\nf 1 3 4\n", "f 2 3 1\nf 3 4 1\n", "f 3 1 2\nf 4 1 3\n"}) {
        CAPTURE(std::string(corners));
        write_file(*this / "vast.obj", joined({"v -1 0 1\nv -1 0 -1\nv 1 0 -1\nv 1 0 1\n", corners}));
        CHECK(mean(joined({view, "mesh vast.obj scale 1e4 translate 0 2 0 emission 1 1 1", black})) ==
              within(0.005, 0.5));
    }
}

TEST_CASE_FIXTURE(Studio, "a flat thing that glows and reflects does not light itself") {
    for (const char* place : {"", "rotate 20 30 10", "rotate 20 30 10 translate 0 -0.37 0"}) {
        CAPTURE(std::string(place));
        CHECK(mean(joined({from_above, in_the_dark, "mesh quad.obj scale 40 emission 1 1 1 ", place})) ==
              within(1e-5, 1));
    }
}

TEST_CASE_FIXTURE(Studio, "a few bright texels light a floor as the small lamp that they are") {
    constexpr std::size_t side = 256;
    std::string texels(side * side, 0);
    for (const std::size_t row : {63, 64}) texels.replace(row * side + 63, 2, "\xff\xff");
    write_file(*this / "spot.pgm", "P5 256 256 255\n" + texels);
    write_file(*this / "spot.mtl", "newmtl spot\nKd 0 0 0\nKs 0 0 0\nKe 4000 4000 4000\nmap_Ke spot.pgm\n");
    write_file(*this / "spot.obj",
               "mtllib spot.mtl\nusemtl spot\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\n"
               "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    const std::string view = "camera 0 0.5 0  0 0 0\northographic 0.1\n" + in_the_dark + grey_floor;
    const Image image = picture(view + "mesh spot.obj scale 2 translate 0 2 0", {"--spp", "64"});
    // Four texels of 1/64 a side, 2 above the floor and the root of 2 aside.
    CHECK(mean_of(image) == within(0.02, 0.5 / std::numbers::pi * 4000 * 4 / 4096 * 4 / 36));
    CHECK(unevenness(image) < 0.25);
}

TEST_CASE_FIXTURE(Studio, "a plate a centimetre above 80 km of ground shades it") {
    const std::string ground = "camera 0 0.004 0  0 0 0\nnear 0\northographic 0.1\nmaxdepth 1\n" +
                               in_the_dark + low_sun +
                               "0\nmesh quad.obj scale 40000 colour 0.5 0.5 0.5 specular 0\n";
    CHECK(mean(ground) == within(0.001, 0.5 * 3 * 0.90631 / std::numbers::pi));
    CHECK(mean(ground + "mesh quad.obj translate 0 0.01 0") == 0);
}

TEST_CASE_FIXTURE(Studio, "the shape of the BVH does not show through solid glass") {
    std::string lines = "camera 0 3 5  0 0.5 0\nmaxdepth 8\nenvironment sky\n" + grey_floor + low_sun + "5\n";
    for (const std::string place : {"-1 0.6 0", "0 0.4 1", "1 0.5 -1"}) {
        lines += joined({"mesh box.obj scale 0.6 0.05 0.6 rotate 30 0 20 translate ", place, clear_glass,
                         "\nmesh ball.obj scale 0.3 translate ", place, "\n"});
    }
    const auto bytes = [&](const char* effort) {
        return picture(lines, {"--bvh", effort, "--spp", "32", "--exact"}).values;
    };
    CHECK(bytes("quick") == bytes("thorough"));
}

struct WhiteRoom : Studio {
    WhiteRoom() {
        write_file(*this / "room.mtl",
                   "newmtl white\nKd 0.9 0.9 0.9\nKs 0 0 0\nillum 1\nKe 0.05 0.05 0.05\n");
        write_file(*this / "room.obj", "mtllib room.mtl\nusemtl white\n" + read_file(*this / "box.obj"));
    }

    double radiance(Words more) const {
        more.insert(more.begin(), {"room.obj", "--eye", "0,0,0.5", "--target", "0,0,0", "--environment",
                                   "none", "--devices", "native", "--spp", "64", "-o", "a.pfm"});
        const Outcome outcome = render(more);
        REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
        return mean_of(read_pfm(*this / "a.pfm"));
    }
};

TEST_CASE_FIXTURE(WhiteRoom, "a model loses no light to a depth, unless its checkpoint was begun with one") {
    CHECK(radiance({}) == within(0.015, 0.05 / (1 - 0.9)));
    const double shallow = radiance({"--max-depth", "3"});
    CHECK(shallow == within(0.015, 0.05 * (1 + 0.9 + 0.81 + 0.729)));
    radiance({"--max-depth", "3", "--spp", "8", "--checkpoint", "saved"});
    radiance({"--spp", "16", "--checkpoint", "saved", "--resume"});
    CHECK(radiance({"--checkpoint", "saved", "--resume"}) == shallow);
    CHECK(has(
        render({"room.obj", "--max-depth", "1024", "--checkpoint", "saved", "--resume", "-o", "a.pfm"}).err,
        "--max-depth was 3"));
}

}  // namespace
}  // namespace equilux::test
