#include "engine/live/navigation.hpp"

#include <doctest/doctest.h>

#include "engine/io/load.hpp"
#include "engine/live/picking.hpp"

namespace equilux::test {
namespace {

using doctest::Approx;

bool close(Vec3 a, Vec3 b) {
    return length(a - b) < 1e-9;
}

TEST_CASE("the subject's distance follows the scene's size, not its walls or a nearby target") {
    Scene scene = builtin_scene();
    CHECK(subject_distance(scene) == 160);
    scene.camera = aimed_at(scene.camera, 1);
    const double distance = subject_distance(scene);
    CHECK(distance > 150);
    CHECK(distance < 220);

    constexpr double shrink = 1.0 / 64;
    scene.camera = {scene.camera.eye * shrink, scene.camera.target * shrink};
    for (Sphere& sphere : scene.spheres) sphere = {sphere.centre * shrink, sphere.radius * shrink};
    CHECK(subject_distance(scene) == Approx(distance * shrink));
}

TEST_CASE("moves go the way that they are named") {
    const Camera camera{{0, 0, 10}, {0, 0, 0}};
    CHECK(close(moved(camera, 1, 2, 3).eye, {1, 3, 8}));
    CHECK(close(turned(camera, radians(90), 0).target, {10, 0, 10}));
    CHECK(close(turned(camera, 0, radians(30)).target, {0, 5, 10 - std::sqrt(75)}));
    CHECK(close(orbited(camera, radians(90), 0).eye, {-10, 0, 0}));
    CHECK(close(zoomed(camera, 0.5).eye, {0, 0, 5}));
    CHECK(close(panned(camera, {1, 0}).target, {-10 * camera.view_height(), 0, 0}));
}

TEST_CASE("the view never turns over a pole, and can leave one") {
    Camera camera{{0, 0, 10}, {0, 0, 0}};
    for (int step = 0; step < 100; ++step) camera = orbited(camera, 0, -0.1);
    CHECK(camera.eye.z > 0);
    CHECK(length(camera.eye) == Approx(10));
    CHECK(close(turned({{0, 10, 0}, {0, 0, 0}}, 0, radians(90)).target, {0, 10, -10}));
}

TEST_CASE("a framed box just fits the picture, in either projection") {
    const Bounds box{{1, 2, 3}, {9, 3, 5}};
    for (const Projection projection : {Projection::Perspective, Projection::Orthographic}) {
        const Camera camera = framed({.eye{3, 4, 5}, .target{}, .projection = projection}, box, 2);
        CHECK(close(unit(camera.eye - camera.target), unit({3, 4, 5})));
        double furthest = 0;
        for (const Vec3 corner : box.corners()) {
            const PicturePoint point = in_picture(camera, corner).value();
            furthest = std::max({furthest, std::abs(point.x) / 2, std::abs(point.y)});
        }
        CHECK(furthest == Approx(0.45));
    }
}

TEST_CASE("rounding gives the number that a short decimal reads as") {
    CHECK(rounded(0.1 + 0.2, 0.002) == 0.3);
    CHECK(rounded(-1234.5678, 0.05) == -1234.57);
    CHECK(rounded(123456, 300) == 123500);
    CHECK(!std::signbit(rounded(-1e-9, 0.01)));
}

TEST_CASE("a sphere is picked just inside its outline and not just outside, in either projection") {
    Scene scene = builtin_scene();
    constexpr std::size_t glass = 6;
    for (const Projection projection : {Projection::Perspective, Projection::Orthographic}) {
        scene.camera = projected(scene.camera, projection);
        const auto outline = outline_of(scene.spheres[glass], scene.camera);
        REQUIRE(!outline.empty());
        for (std::size_t i = 0; i < outline.size(); i += 7) {
            const PicturePoint edge = outline[i].value(),
                               far = outline[(i + outline.size() / 2) % outline.size()].value();
            const auto at = [&](double part) {
                return pick(scene, {std::lerp(edge.x, far.x, part), std::lerp(edge.y, far.y, part)})
                    .value()
                    .item.index;
            };
            CHECK(at(0.001) == glass);
            CHECK(at(-0.001) != glass);
        }
    }
    scene.camera = projected(scene.camera, Projection::Perspective);
    CHECK(close(scene.camera.eye, builtin_scene().camera.eye));
    CHECK(outline_of({scene.camera.eye, 5}, scene.camera).empty());
}

}  // namespace
}  // namespace equilux::test
