// Media, against analytic answers and published ones.

#include <cmath>
#include <numbers>

#include "engine/device/blocks.hpp"
#include "engine/device/kernel_runner.hpp"
#include "engine/diagnostics/device_check.hpp"
#include "engine/host_kernels/host_tracer.hpp"
#include "engine/io/load.hpp"
#include "tests/media/scenes.hpp"

namespace equilux::test {
namespace {

using std::numbers::pi;

struct Media : Studio {
    std::string volume(const std::string& nodes) { return graph(nodes, "", "volume"); }

    /// Its density runs from 0 to twice `density` across the shape, along y.
    std::string ramp_of(const std::string& shader, double density) {
        return volume(fmt::format(
            R"("at": {{"type": "texture_coordinate"}}, "xyz": {{"type": "separate_xyz", "vector": "at.generated"}},
            "ramp": {{"type": "map_range", "value": "xyz.y", "to_max": {}}}, "out": {{{}, "density": "ramp"}})",
            2 * density, shader));
    }
};

const std::string ink = " opacity 0 medium 1 medium_scattering 0 0 0 medium_absorption 0.1 0.5 1\n";
const std::string ink_node = R"("type": "volume_absorption", "colour": [0.9, 0.5, 0])";

std::array<double, 3> through_ink(double depth) {
    return {std::exp(-0.1 * depth), std::exp(-0.5 * depth), std::exp(-depth)};
}

TEST_CASE_FIXTURE(Media, "Beer's law holds in every kind of shape, with the camera inside or out") {
    const std::string inside = "camera 0 0.5 0  0 0 0\northographic 0.02\nnear 0\n";
    for (const char* shape :
         {"mesh box.obj", "mesh box.obj rotate 0 30 0 scale -1 1 1", "mesh ball.obj", "sphere 1  0 0 0"}) {
        CAPTURE(std::string(shape));
        check_colour(picture(joined({narrow_view, white_sky, shape, ink})), through_ink(2), 0.005);
        check_colour(picture(joined({inside, white_sky, shape, ink})), through_ink(1.5), 0.005);
        check_colour(picture(joined({narrow_view, white_sky, shape, ramp_of(ink_node, 1)})), through_ink(2));
    }
    check_colour(picture(narrow_view + white_sky + "mesh box.obj" + volume(R"("out": {)" + ink_node + "}")),
                 through_ink(2), 0.001);
    check_colour(
        picture(
            narrow_view +
            "medium 0.1 scattering 0 0 0 absorption 0.1 0.5 1\nmesh quad.obj colour 0 0 0 emission 1 1 1\n"),
        through_ink(3), 0.001);
    // Glass may hold one too.
    check_colour(
        picture(narrow_view + white_sky + "mesh box.obj index 1 specular 0" + clear_glass + ink.substr(10)),
        through_ink(2), 0.005);
}

TEST_CASE_FIXTURE(Media, "media add up where they nest or overlap, however many a ray passes") {
    check_colour(picture(joined({narrow_view, white_sky, "mesh box.obj", ink, "mesh ball.obj scale 0.5", ink,
                                 "mesh box.obj translate 0 1.5 0", ramp_of(ink_node, 0.5)})),
                 through_ink(4));
    std::string row = narrow_view + white_sky;
    for (int i = 0; i < 20; ++i)
        row += fmt::format("mesh box.obj scale 0.05 translate 0 {} 0", 0.04 * (7 * i % 20)) + ink;
    check_colour(picture(row), through_ink(2), 0.001);
}

TEST_CASE_FIXTURE(Media, "a mesh with a hole, or of several materials, holds its medium within its bounds") {
    const std::string sides =
        "v -1 -1 -1\nv 1 -1 -1\nv 1 -1 1\nv -1 -1 1\nv -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\n"
        "f 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\nf 1 2 3 4\n";
    write_file(*this / "cup.obj", sides);
    write_file(*this / "two.mtl", "newmtl lid\nKd 1 0 0\n");
    write_file(*this / "tin.obj", "mtllib two.mtl\n" + sides + "usemtl lid\nf 5 8 7 6\n");
    for (const char* shape : {"mesh cup.obj", "mesh cup.obj rotate 180 0 0", "mesh tin.obj"}) {
        CAPTURE(std::string(shape));
        check_colour(picture(joined({narrow_view, white_sky, shape, ink})), through_ink(2), 0.005);
    }
    const std::string upwards = "camera 0 0 0  0 1 0\northographic 0.02\nnear 0\n";
    check_colour(picture(upwards + white_sky + "mesh tin.obj" + ink), through_ink(1), 0.005);
    check_colour(picture(narrow_view + white_sky + "mesh quad.obj rotate 150 0 0" + ink), {1, 1, 1}, 1e-4);
}

TEST_CASE_FIXTURE(Media, "fog that varies reaches the camera, however far off that is") {
    const std::string fog = "medium" + volume(R"("at": {"type": "geometry"}, "checks": {"type": "checker",
        "vector": "at.position", "scale": 1, "colour1": 0.01, "colour2": 0.03}, "out": {)" +
                                              ink_node + R"(, "density": "checks.colour"})");
    for (const double height : {8, 16, 18, 60}) {
        const std::string view =
            fmt::format("camera 0.5 {} 0.5  0.5 0 0.5\northographic 0.02\nnear 0\n", height);
        check_colour(picture(view + fog + "mesh quad.obj colour 0 0 0 specular 0 emission 1 1 1\n"),
                     through_ink(0.02 * height));
    }
}

TEST_CASE_FIXTURE(Media, "the BVH follows an edit that changes which sphere is only fog") {
    const auto with_fog_in = [&](int foggy) {
        std::string lines = whole_view;
        for (int i = 0; i < 40; ++i)
            lines += fmt::format("sphere 0.4  {} 0 0  medium 1 opacity {}\n", i, i == foggy ? 0 : 1);
        write_file(*this / "a.scn", lines);
        return load_scene(*this / "a.scn").scene;
    };
    const PackedScene first = pack_scene(with_fog_in(3)), fresh = pack_scene(with_fog_in(20));
    REQUIRE_FALSE(first.tables->nodes.same_rows(fresh.tables->nodes));
    CHECK(pack_scene(with_fog_in(20), {.before_edit = &first}).tables->nodes.same_rows(fresh.tables->nodes));
}

TEST_CASE_FIXTURE(Media, "sharp edges in a medium's density are tracked without bias") {
    const std::string checks = volume(R"("checks": {"type": "checker", "scale": 14}, "out": {)" + ink_node +
                                      R"(, "density": "checks.fac"})");
    check_colour(picture(whole_view + white_sky + "mesh box.obj scale 1.1 1.1 2" + checks), through_ink(2));
}

TEST_CASE_FIXTURE(Media, "specks that are finer than the majorants' samples keep their density") {
    constexpr double radius = 0.01;
    const std::string specks = volume(R"("at": {"type": "texture_coordinate"},
        "rows": {"type": "voronoi", "vector": "at.object", "scale": 2.75, "randomness": 0},
        "inside": {"type": "math", "operation": "less_than", "value": "rows.distance", "value2": 0.0275},
        "dense": {"type": "math", "operation": "multiply", "value": "inside", "value2": 10},
        "out": {"type": "volume_absorption", "colour": 0, "density": "dense"})");
    // A row of five lies under each of these places, and the view is just as wide as one.
    const double depth = 5 * 10 * 2 * radius,
                 through = 2 * (1 - std::exp(-depth) * (1 + depth)) / (depth * depth);
    const std::string box = white_sky + "mesh box.obj" + specks;
    for (const int row : {0, 1, -2}) {
        const std::string view =
            fmt::format("camera {0} 30 0  {0} 0 0\northographic 0.02\nnear 0\n", row / 2.75);
        CHECK(mean(view + box, {"--spp", "64"}) == within(0.015, 1 - pi / 4 * (1 - through)));
    }
}

TEST_CASE_FIXTURE(Media, "a medium that absorbs nothing vanishes in a white furnace") {
    const std::string furnace = whole_view + white_sky,
                      coloured = R"("type": "volume_scatter", "colour": [1, 0.3, 0.05])";
    for (const std::string& shapes :
         {std::string(
              "mesh ball.obj opacity 0 medium 4 medium_scattering 1 0.3 0.05 medium_anisotropy 0.7\n"),
          "mesh box.obj" + ramp_of(coloured + R"(, "anisotropy": -0.4)", 3),
          "mesh box.obj scale 6 opacity 0 medium 0.05\nsphere 0.7  0.3 0 0  opacity 0 medium 2\nmesh "
          "ball.obj" +
              ramp_of(coloured, 2),
          "mesh ball.obj medium 2" + clear_glass + "\nlamp point intensity 1e-6 at 0 0 0\n"}) {
        CAPTURE(shapes);
        check_colour(picture(furnace + shapes), {1, 1, 1});
    }
    for (const char* phase : {"fournier_forand", "draine", "rayleigh", "mie"}) {
        CAPTURE(phase);
        const std::string nodes = fmt::format(
            R"("out": {{{}, "phase": "{}", "anisotropy": 0.5, "alpha": 3, "density": 1}})", coloured, phase);
        check_colour(picture(furnace + "mesh box.obj" + volume(nodes)), {1, 1, 1});
    }
}

// Van de Hulst's "Multiple Light Scattering" (1980), table 35: a slab of optical depth 2, albedo 0.9 and g =
// 0.75, under light that falls straight on it. By reciprocity, that is a view straight at it under an even
// sky.
TEST_CASE_FIXTURE(Media, "a scattering slab reflects and transmits what was published") {
    constexpr double reflected = 0.09739, transmitted = 0.66096;
    const std::string floor = "mesh quad.obj scale 1e4 translate 0 -1.01 0 specular 0 colour 0 0 0",
                      slab = "mesh box.obj scale 300 1 300";
    for (const std::string& medium :
         {std::string(" opacity 0 medium 1 medium_scattering 0.9 0.9 0.9 medium_absorption 0.1 0.1 0.1 "
                      "medium_anisotropy 0.75\n"),
          ramp_of(R"("type": "principled_volume", "colour": 0.9, "anisotropy": 0.75)", 1)}) {
        CAPTURE(medium);
        CHECK(mean(joined({narrow_view, white_sky, floor, "\n", slab, medium}), {"--spp", "1024"}) ==
              within(0.015, reflected));
        CHECK(mean(joined({narrow_view, in_the_dark, floor, " emission 1 1 1\n", slab, medium})) ==
              within(0.01, transmitted));
    }
    // Chandrasekhar's H(1) is 1.8501 for an albedo of 0.9.
    CHECK(mean(narrow_view + white_sky + slab +
               " opacity 0 medium 1000 medium_scattering 0.9 0.9 0.9 medium_absorption 0.1 0.1 0.1\n") ==
          within(0.01, 1 - 1.8501 * std::sqrt(0.1)));
}

TEST_CASE_FIXTURE(Media, "a lamp in fog gives the integral of its single scattering") {
    constexpr double density = 0.05, aside = 0.05, step = 1e-3;
    double expected = 0;
    for (int i = 0; i * step < 30 + 200; ++i) {
        const double along = (i + 0.5) * step, reach = std::hypot(along - 30, aside);
        expected += step * density / (4 * pi) * std::exp(-density * (along + reach)) / (reach * reach);
    }
    const std::string scene =
        "camera 0 30 0  0 0 0\northographic 0.001\nnear 0\nmediumdepth 0\nmedium 0.05\n" + in_the_dark +
        "lamp point intensity 1e-3 at 40 0 0\n";
    for (const char* lamp :
         {"lamp point intensity 1 at 0.05 0 0\n", "lamp sphere intensity 1 radius 0.01 at 0.05 0 0\n"}) {
        const Image image = picture(scene + lamp);
        CHECK(mean_of(image) == within(0.015, expected));
        // By distance alone, few samples would fall near the lamp.
        CHECK(unevenness(image) < 0.1);
    }
}

TEST_CASE_FIXTURE(Media, "a medium casts its shadow, from any light") {
    const std::string floor = from_above + in_the_dark + grey_floor;
    for (const char* light : {"lamp sun intensity 3 direction 0 -1 0\n",
                              "lamp disc intensity 3000 at 0 30 0 direction 0 -1 0 radius 2\n"}) {
        const double open = mean(floor + light);
        for (const std::string& medium : {ink, ramp_of(ink_node, 1)}) {
            const auto [red, green, blue] = through_ink(2);
            check_colour(picture(joined({floor, light, "mesh box.obj scale 8 1 8 translate 0 3 0", medium})),
                         {open * red, open * green, open * blue});
        }
    }
}

TEST_CASE_FIXTURE(Media, "a medium glows, and lights the scene") {
    const auto glow = [](double rate) { return 3 * (1 - std::exp(-2 * rate)) / rate; };
    const std::string dark = narrow_view + in_the_dark;
    check_colour(picture(dark + "mesh box.obj medium_emission 3 3 3" + ink), {glow(0.1), glow(0.5), glow(1)});
    const std::string thin = volume(
        R"("at": {"type": "texture_coordinate"}, "out": {"type": "emission", "colour": "at.generated"})");
    check_colour(picture(dark + "mesh box.obj" + thin), {1, 1, 1});

    // Stefan and Boltzmann's law, at a luminance of 1 and in megawatts. A floor under such a ceiling is as
    // bright.
    const std::string fire = volume(
        R"("out": {"type": "principled_volume", "colour": 0, "density": 50, "blackbody_intensity": 1, "temperature": 6500})");
    const double radiance = 5.670373e-14 * std::pow(6500, 4) / pi / 50;
    CHECK(mean(dark + "mesh box.obj" + fire) == within(0.03, radiance));
    CHECK(mean(from_above + in_the_dark + grey_floor + "mesh box.obj scale 500 1 500 translate 0 2 0" +
               fire) == within(0.03, radiance / 2));
}

TEST_CASE_FIXTURE(Media, "a medium's alpha is the light that it stops") {
    write_file(*this / "a.scn",
               narrow_view + white_sky + "mesh box.obj opacity 0 medium 0.25 medium_absorption 1 1 1\n");
    const Scene scene = [&] {
        Scene loaded = load_scene(*this / "a.scn").scene;
        loaded.environment.transparent = true;
        return loaded;
    }();
    const Image image = render_check(native_cpu(), scene, false).image;
    double alpha = 0;
    for (std::size_t index = 3; index < image.values.size(); index += image.channels)
        alpha += image.values[index];
    CHECK(alpha / (image.width * image.height) == within(0.01, 1 - std::exp(-1)));
}

TEST_CASE_FIXTURE(Media, "a sample's work is bounded, however dense the medium") {
    const std::string wisps = volume(
        R"("noise": {"type": "noise", "scale": 9}, "is_in": {"type": "math", "operation": "greater_than", "value": "noise.fac", "value2": 0.72},
        "density": {"type": "math", "operation": "multiply", "value": "is_in", "value2": 1e9}, "out": {"type": "volume_scatter", "colour": 1, "density": "density"})");
    write_file(*this / "a.scn",
               "camera 0 0 5  0 0 0\northographic 2\nmaxdepth 12\n" + white_sky + "mesh box.obj" + wisps);
    const PackedScene packed = pack_scene(load_scene(*this / "a.scn").scene);
    const kernel::Block block = make_block({16, 16}, {0, 0, 16, 16}, {0, 1}, 0);
    std::uint32_t most = 0;
    for (int pixel = 0; pixel < 256; ++pixel)
        most = std::max(most, trace_on_host(packed, packed.data, block, pixel % 16, pixel / 16).steps);
    // They count towards the budget that pauses a launch.
    CHECK(most > 1'000);
    CHECK(most < 100'000);
    // A GPU's pool must hold few enough of them to finish within it.
    Device gpu;
    gpu.info.type = DeviceType::Gpu;
    CHECK(paths_per_item_for(gpu, most) * most < step_budget(gpu));
    CHECK(paths_per_item_for(gpu, 1'000) == most_paths_per_item);
}

}  // namespace
}  // namespace equilux::test
