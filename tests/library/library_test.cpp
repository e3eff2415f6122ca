#include <algorithm>
#include <cmath>
#include <fstream>

#include <doctest/doctest.h>

#include "library/equilux.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/pictures.hpp"

namespace {

using doctest::Approx;
using doctest::Contains;
using equilux::Material;
using equilux::Picture;
using equilux::Progress;
using equilux::Scene;
using Refusal = std::invalid_argument;

const equilux::RenderOptions tiny{.width = 16, .height = 8, .spp = 64, .devices{"native"}};

/// Under a white sky, a square fills the top left quarter of the picture.
Scene square_scene(const Material& material) {
    Scene scene;
    scene.set_camera({0, 0, 1}, {0, 0, 0}, 90);
    scene.set_environment({1, 1, 1});
    scene.add_mesh({{-9, 0, 0}, {0, 0, 0}, {0, 9, 0}, {-9, 9, 0}}, {{0, 1, 2}, {0, 2, 3}}, material);
    return scene;
}

float channel_at(const Picture& picture, int x, int y, int channel) {
    return picture.pixels.at(4 * (y * picture.width + x) + channel);
}

}  // namespace

TEST_CASE("pixels are linear RGBA from the top left, and are saved the right way up") {
    const Picture picture = render(square_scene({.colour{0.5F, 0.25F, 0}}), tiny);
    CHECK(picture.complete);
    CHECK(picture.spp == 64);
    CHECK(picture.warnings.empty());
    REQUIRE(picture.pixels.size() == 16 * 8 * 4);
    CHECK(channel_at(picture, 4, 1, 0) == Approx(0.5).epsilon(0.03));
    CHECK(channel_at(picture, 4, 1, 1) == Approx(0.25).epsilon(0.03));
    CHECK(channel_at(picture, 4, 1, 2) == 0);
    CHECK(channel_at(picture, 4, 1, 3) == 1);
    CHECK(channel_at(picture, 12, 1, 2) == Approx(1));
    CHECK(channel_at(picture, 4, 6, 2) == Approx(1));

    const equilux::test::TemporaryFolder folder;
    picture.save(folder / "square.pfm");
    const equilux::Image saved = equilux::test::read_pfm(folder / "square.pfm");
    CHECK(saved.values.at(3 * (6 * 16 + 4)) == channel_at(picture, 4, 1, 0));
    CHECK_THROWS_AS(picture.save(folder / "square.gif"), Refusal);
    CHECK_THROWS_AS(picture.save(folder / "absent/square.png"), std::runtime_error);
    CHECK_THROWS_AS((Picture{.width = 2, .height = 2}.save(folder / "empty.png")), Refusal);
}

TEST_CASE("a mesh mirrors, lets through or scatters a lamp's light as its kind says") {
    // The red lamp is seen only by reflection, and the green one only through the square.
    const auto seen = [](Material::Kind kind, int channel) {
        Scene scene = square_scene({kind, {1, 1, 1}});
        scene.set_camera({-4, 4, 1}, {-4, 4, 0}, 1);
        scene.add_sphere({-4, 4, 20}, 1, {.emission{9, 0, 0}});
        scene.add_sphere({-4, 4, -20}, 1, {.emission{0, 9, 0}});
        return channel_at(render(scene, tiny), 8, 4, channel);
    };
    CHECK(seen(Material::Kind::Mirror, 0) == Approx(9).epsilon(0.02));
    CHECK(seen(Material::Kind::Matte, 0) == Approx(1).epsilon(0.05));
    CHECK(seen(Material::Kind::Glass, 1) > 3);
}

TEST_CASE("a scene that is built, parsed or loaded gives one picture, which a copy's edits leave alone") {
    Scene built;
    built.set_camera({0, 0, 5}, {0, 0, 0}, 40);
    built.set_environment({1, 0.5F, 0.25F});
    built.add_sphere({1, 0.5, 0}, 1, {Material::Kind::Mirror, {0.5F, 0.5F, 0.5F}});
    Scene copy = built;
    copy.add_sphere({0, 0, 2}, 1);

    const std::string text =
        "camera 0 0 5 0 0 0\nfov 40\nnear 0\nmaxdepth 12\nenvironment colour 1 0.5 0.25\n"
        "sphere 1  1 0.5 0  0 0 0  1  0.5 0.5 0.5\n";
    const equilux::test::TemporaryFolder folder;
    std::ofstream(folder / "ball.scn") << text;
    const Picture picture = render(built, tiny);
    CHECK(render(Scene::parse(text), tiny).pixels == picture.pixels);
    CHECK(render(Scene::load(folder / "ball.scn"), tiny).pixels == picture.pixels);
    CHECK(render(built, {.width = 16, .height = 8, .spp = 64, .seed = 1, .devices{"native"}}).pixels !=
          picture.pixels);
}

TEST_CASE("a scene keeps its reader's warnings") {
    const std::string ball = "sphere 1  0 0 0  1 1 1  0 0 0  0\n";
    const Scene scene = Scene::parse("camera 0 0 5 0 0 0\nsize 1\n" + ball + ball);
    REQUIRE(scene.warnings().size() == 1);
    CHECK(scene.warnings()[0].find("spare sphere") != std::string::npos);
}

TEST_CASE("the callback follows a render to its end, and can stop it") {
    const Scene scene = square_scene({});
    std::vector<double> fractions;
    const Picture timed =
        render(scene, {.width = 16, .height = 8, .spp = 0, .seconds = 0.2}, [&](Progress now) {
            fractions.push_back(now.fraction);
            return true;
        });
    CHECK(timed.complete);
    CHECK(std::ranges::is_sorted(fractions));
    CHECK(fractions.front() == 0);
    CHECK(fractions.back() == 1);

    const Picture stopped =
        render(scene, {.width = 160, .height = 120, .spp = 0}, [](Progress now) { return now.spp == 0; });
    CHECK_FALSE(stopped.complete);
    CHECK(stopped.spp > 0);
    CHECK(channel_at(stopped, 156, 109, 0) == Approx(1));
    CHECK(std::pair(equilux::RenderOptions{}.width, equilux::RenderOptions{}.height) == std::pair(1024, 768));
    CHECK_THROWS_AS(render(scene, tiny, [](Progress) -> bool { throw std::domain_error("mine"); }),
                    std::domain_error);
}

TEST_CASE("passes are whole after a render that was stopped, had a time limit, or followed an exception") {
    const Scene scene = square_scene({});
    const equilux::RenderOptions options{
        .width = 400, .height = 300, .spp = 1, .passes = {"depth", "object"}};
    equilux::Session session;
    const Picture expected = session.render(scene, options);
    CHECK(std::ranges::max(expected.passes.at("depth").values) > 0);
    CHECK_THROWS_AS(session.render(scene, options, [](Progress) -> bool { throw std::domain_error("mine"); }),
                    std::domain_error);
    equilux::RenderOptions endless = options, timed = options;
    endless.spp = 0;
    timed.seconds = 0.1;
    for (const Picture& picture : {session.render(scene, endless, [](Progress now) { return now.spp == 0; }),
                                   session.render(scene, timed)}) {
        CHECK((picture.passes.at("depth").values == expected.passes.at("depth").values));
        CHECK(picture.passes.at("object").manifest == expected.passes.at("object").manifest);
    }
}

TEST_CASE("bad input is refused by name, and leaves the scene as it was") {
    Scene scene;
    CHECK_THROWS_WITH_AS(Scene::load("absent.glb"), Contains("absent.glb"), Refusal);
    CHECK_THROWS_WITH_AS(Scene::parse("camera 0 0 x"), Contains("text:1:"), Refusal);
    CHECK_THROWS_WITH_AS(scene.set_camera({1, 2, 3}, {1, 2, 3}, 40), Contains("target"), Refusal);
    CHECK_THROWS_WITH_AS(scene.set_environment({1, 1, -1}), Contains("environment"), Refusal);
    CHECK_THROWS_WITH_AS(scene.add_sphere({0, NAN, 0}, 1), Contains("centre"), Refusal);
    CHECK_THROWS_WITH_AS(scene.add_sphere({0, 0, -3}, 0, {.emission{1, 1, 1}}), Contains("radius"), Refusal);
    CHECK_THROWS_WITH_AS(scene.add_mesh({{}, {}, {}}, {{0, 1, 3}}), Contains("corner"), Refusal);
    CHECK_THROWS_WITH_AS(render(scene, {.width = 0}), Contains("width"), Refusal);
    CHECK_THROWS_WITH_AS(render(scene, {.seconds = -1}), Contains("seconds"), Refusal);
    CHECK_THROWS_WITH_AS(render(scene, {.devices{"gpu99"}}), Contains("gpu99"), Refusal);
    CHECK(std::ranges::count(render(scene, tiny).pixels, 0.0F) == 16 * 8 * 3);
}

TEST_CASE("a session's pictures are those of renders by themselves, and a region is a part of the whole") {
    Scene scene = square_scene({.colour{0.5F, 0.25F, 0}});
    equilux::Session session;
    const equilux::RenderOptions options{
        .width = 80, .height = 48, .spp = 4, .devices{"native"}, .settings{{"no-learning", "true"}}};
    const Picture first = session.render(scene, options);
    scene.add_object("card", {{{0, -1, 0}, {1, -1, 0}, {1, 0, 0}}, {{0, 1, 2}}}, {{{"specular", {0}}}});
    scene.set_material("card", {{{"colour", {0, 0.5F, 0}}}});
    const Picture whole = session.render(scene, options);
    CHECK(whole.pixels != first.pixels);
    CHECK(whole.pixels == render(scene, options).pixels);

    equilux::RenderOptions cropped = options;
    cropped.settings["region"] = "21,5,50,37";
    const Picture part = session.render(scene, cropped);
    REQUIRE(part.pixels.size() == 50 * 37 * 4);
    int different = 0;
    for (int y = 0; y < part.height; ++y) {
        for (int x = 0; x < part.width; ++x)
            different += channel_at(part, x, y, 1) != channel_at(whole, x + 21, y + 5, 1) ? 1 : 0;
    }
    CHECK(different == 0);
    cropped.settings = {{"region", "40,0,41,8"}};
    CHECK_THROWS_WITH_AS(session.render(scene, cropped), Contains("outside the picture"), Refusal);
}

TEST_CASE("a lens shift moves the picture and its matrices alike") {
    Scene scene = square_scene({.colour{}});
    equilux::View view = scene.view();
    view.shift_x = -0.5;
    view.shift_y = 0.25;
    scene.set_view(view);
    const Picture picture = render(scene, {.width = 16, .height = 8, .spp = 4, .devices{"native"}});
    // The square's corner, which is the origin, was in the middle.
    const equilux::Matrix& to_pixel = picture.camera.world_to_pixel;
    CHECK(to_pixel[0][3] / to_pixel[3][3] == Approx(12));
    CHECK(to_pixel[1][3] / to_pixel[3][3] == Approx(6));
    CHECK(channel_at(picture, 11, 5, 0) == 0);
    CHECK(channel_at(picture, 12, 5, 0) == Approx(1));
    CHECK(channel_at(picture, 11, 6, 0) == Approx(1));
}

TEST_CASE("what casts no shadow, and is hidden from the camera and from bounces, changes nothing") {
    Scene scene = square_scene({});
    const equilux::RenderOptions native{.width = 16, .height = 8, .spp = 64, .devices{"native"}};
    const Picture open = render(scene, native);
    scene.add_object("roof", {{{-99, -99, 0.5}, {99, -99, 0.5}, {0, 99, 0.5}}, {{0, 1, 2}}},
                     {{{"camera_visible", {0}}, {"colour", {0}}, {"specular", {0}}}});
    CHECK(channel_at(render(scene, native), 6, 2, 0) < 0.1);
    scene.set_material("roof", {{{"casts_shadow", {0}}, {"diffuse_visible", {0}}}});
    CHECK(channel_at(render(scene, native), 6, 2, 0) == Approx(channel_at(open, 6, 2, 0)).epsilon(0.05));
}

TEST_CASE("a texture may be of any depth, or a file, and may be filtered cubically") {
    const auto glow = [](const equilux::TextureMap& map, float strength = 1) {
        Scene scene;
        scene.set_camera({0, 0, 1}, {0, 0, 0}, 90);
        const equilux::Geometry wall{.points{{-9, -9, 0}, {9, -9, 0}, {0, 9, 0}},
                                     .triangles{{0, 1, 2}},
                                     .uvs{{0.25F, 0}, {0.25F, 0}, {0.25F, 0}}};
        scene.add_object("wall", wall, {{{"emission", {strength}}}, {{"emission", map}}});
        return channel_at(render(scene, tiny), 8, 4, 0);
    };
    equilux::TextureMap floats{.width = 2, .height = 1, .rgba_float{30, 0, 0, 1, 0, 0, 0, 1}};
    CHECK(glow(floats) == Approx(30));
    floats.cubic = true;
    CHECK(glow(floats) == Approx(20));
    CHECK(glow({.width = 1, .height = 1, .rgba16{100, 0, 0, 65535}}, 65535 * 12.92F) == Approx(100));

    const equilux::test::TemporaryFolder folder;
    std::ofstream(folder / "a.1001.pgm") << "P5 1 1 1000 \x03\xE8";
    CHECK(glow({.file = folder / "a.<UDIM>.pgm"}) == Approx(1));
    CHECK_THROWS_WITH(glow({.file = folder / "absent.png"}), Contains("absent.png"));
    floats.nearest = true;
    CHECK_THROWS_WITH_AS(glow(floats), Contains("both nearest and cubic"), Refusal);
    floats.rgba.resize(8);
    CHECK_THROWS_WITH_AS(glow(floats), Contains("only one of"), Refusal);
}

TEST_CASE("a graph lights the world") {
    equilux::Graph graph;
    graph.nodes["tint"] = {"combine_xyz", {{"x", {0.5F}}, {"y", {0.25F}}}};
    graph.nodes["sky"] = {"emission", {{"strength", {2}}}, {{"colour", "tint.vector"}}};
    graph.surface = "sky";
    Scene scene = square_scene({.colour{0.5F, 0.5F, 0.5F}});
    scene.set_world(graph);
    const Picture picture = render(scene, tiny);
    CHECK(channel_at(picture, 12, 1, 0) == Approx(1));
    CHECK(channel_at(picture, 12, 1, 1) == Approx(0.5));
    CHECK(channel_at(picture, 4, 1, 0) == Approx(0.5).epsilon(0.03));
    CHECK(channel_at(picture, 4, 1, 2) == 0);
}
