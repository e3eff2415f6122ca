#include <doctest/doctest.h>

#include "engine/live/picking.hpp"
#include "engine/live/undo_history.hpp"
#include "engine/scene/hierarchy.hpp"
#include "engine/scene/playback.hpp"
#include "engine/scene/shapes.hpp"
#include "tests/support/folders.hpp"

namespace equilux::test {
namespace {

constexpr Item shelf{Item::Kind::Node, 0, 0}, book{Item::Kind::Node, 0, 1}, wall{Item::Kind::Node, 0, 2};
constexpr Item bulb{Item::Kind::Node, 0, 4};

/// A unit square in a group that doubles it, in front of a large one.
Shot shelf_shot() {
    Model model;
    model.meshes.push_back(
        {.triangles{{{0, 1, 2}, 0}, {{0, 2, 3}, 1}}, .positions{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}});
    model.materials = {{.name = "cover"}, {.double_sided = false, .name = "spine"}};
    model.node_lights.push_back({.intensity{1, 1, 1}});
    model.nodes = {{.name = "Shelf", .scale{2, 2, 2}},
                   {.name = "Book", .parent = 0, .mesh = 0},
                   {.name = "Wall", .translation{-5, -5, -3}, .scale{10, 10, 10}, .mesh = 0},
                   {.name = "Empty"},
                   {.name = "Bulb", .parent = 0, .translation{0, 1, 0}, .light = 0}};
    flatten(model);
    return {{.camera{{0, 0, 10}, {0, 0, 0}}, .models{{std::make_shared<const Model>(model)}}}, {}, {{}}};
}

std::optional<Pick> pick_towards(const Scene& scene, Vec3 point) {
    return pick(scene, in_picture(scene.camera, point).value());
}

bool is_near(Vec3 a, Vec3 b) {
    return length(a - b) < 1e-9;
}

TEST_CASE("a click finds the nearest visible object, its material and its depth") {
    Shot shot = shelf_shot();
    for (const Projection projection : {Projection::Orthographic, Projection::Perspective}) {
        shot.scene.camera = projected(shot.scene.camera, projection);
        const Pick front = pick_towards(shot.scene, {1.5, 0.5, 0}).value();
        CHECK(front.item == book);
        CHECK(name_of(shot.scene, front.material.value()) == "cover");
        CHECK(front.depth == doctest::Approx(10));
        CHECK(name_of(shot.scene, pick_towards(shot.scene, {0.5, 1.5, 0})->material.value()) == "spine");
        CHECK(pick_towards(shot.scene, {-1, 0, 0})->item == wall);
        CHECK(!pick_towards(shot.scene, {9, 0, 0}));
    }
    shot.set_visible(shelf, false);
    CHECK(pick_towards(shot.scene, {1.5, 0.5, 0})->item == wall);
    shot.scene.camera.eye = {0, 0, -10};
    CHECK(pick_towards(shot.scene, {1, -1, -3}));
    CHECK(!pick_towards(shot.scene, {-1, 1, -3}));  // the back of a single-sided face
}

TEST_CASE("a click finds curves and points within their radii, and fog only where there is nothing else") {
    Model model{.materials{{}, {.alpha_mode = AlphaMode::Blend, .opacity = 0, .medium = 1}}};
    model.meshes.push_back(curve_mesh({{0, -2, 0}, {0, 2, 0}}, {0.4F, 0}, std::array{2U}));
    model.meshes.push_back(point_mesh({{2, 0, 0}}, {0.5F}));
    model.meshes.push_back(point_mesh({{0, 0, 0}}, {3}, 1));
    model.instances = {{0}, {1}, {2}};
    flatten(model);
    const Scene scene{.camera{{0, 0, 10}, {0, 0, 0}}, .models{{std::make_shared<const Model>(model)}}};
    const auto node_at = [&](double x, double y) { return pick_towards(scene, {x, y, 0}).value().item.part; };
    CHECK(node_at(0.25, -1) == 0);
    CHECK(node_at(0.25, 1) == 2);
    CHECK(node_at(2, 0.45) == 1);
    CHECK(node_at(2, 0.55) == 2);
    CHECK(pick_towards(scene, {0, 0, 0}).value().depth == doctest::Approx(9.8));
    CHECK(is_near(bounds_of(scene, {Item::Kind::Node, 0, 1}).high, {2.5, 0.5, 0.5}));
    CHECK(is_near(bounds_of(scene, {Item::Kind::Material, 0, 1}).low, {-3, -3, -3}));
}

TEST_CASE("an object goes where it is dragged, however its parent and its model have been placed") {
    Shot shot = shelf_shot();
    shot.set_placement({Item::Kind::Model}, {.scale{3, 3, 3}, .rotation{-90, 0, 0}});
    shot.set_placement(shelf, {.scale{1, 0.5, 1}, .rotation{0, 30, 0}});
    for (const Item item : {book, bulb, shelf, Item{Item::Kind::Model}}) {
        const Vec3 before = bounds_of(shot.scene, item).centre(), move{1, 2, 3};
        shot.set_position(item, shot.position(item) + shot.position_change(item, move));
        CHECK(is_near(bounds_of(shot.scene, item).centre(), before + move));
    }
}

TEST_CASE("an edit that could not be read back is refused, and changes nothing") {
    Shot shot = shelf_shot();
    shot.scene.lamps.emplace_back();
    const Shot before = shot;
    CHECK_THROWS_AS(shot.set_placement(book, {.scale{1, 0, 1}}), InputError);
    CHECK_THROWS_AS(shot.set_placement(wall, {.scale{1e15, 1, 1}}), InputError);
    CHECK_THROWS_AS(shot.set_placement({Item::Kind::Model}, {.scale{1e15, 1, 1}}), InputError);
    CHECK_THROWS_AS(shot.set_light({Item::Kind::Lamp}, {.direction{}}), InputError);
    CHECK(shot == before);
    CHECK(shot.text() == before.text());
}

TEST_CASE("an edited object still plays its animation") {
    LoadedScene loaded = load_scene(source_folder() / "tests/cli/slide.gltf");
    Shot shot{loaded.scene, {}, loaded.edits};
    const Item square{Item::Kind::Node};
    shot.set_placement(square, {.scale{2, 2, 2}});
    const Bounds played = bounds_of(scene_at(shot.scene, 1), square);
    CHECK(is_near(played.centre(), bounds_of(scene_at(loaded.scene, 1), square).centre()));
    CHECK(played.centre() != bounds_of(shot.scene, square).centre());
    CHECK(played.high.x - played.low.x == doctest::Approx(2));
}

TEST_CASE("the outliner puts children under their parents, and finds by name") {
    const Scene scene = shelf_shot().scene;
    const auto listed = [&](ItemGroup group, const char* filter = "") {
        std::string text;
        for (const ItemRow& row : list_items(scene, group, filter))
            text += std::string(row.depth, '>') + name_of(scene, row.item);
        return text;
    };
    CHECK(listed(ItemGroup::Objects) == ">Shelf>>Book>>Bulb>Wall");
    CHECK(listed(ItemGroup::Lamps) == ">Bulb");
    CHECK(listed(ItemGroup::Materials) == ">cover>spine");
    CHECK(listed(ItemGroup::Objects, "b") == "BookBulb");
    CHECK(lamp_places(scene).at(0).position == Vec3{0, 2, 0});
}

TEST_CASE("undo retraces each edit, takes quick camera moves as one, and forgets what a new edit replaces") {
    const Shot first = shelf_shot();
    UndoHistory history(first);
    Shot shot = first;
    history.record(shot, 0);
    CHECK(!history.can_undo());
    shot.set_material({Item::Kind::Material}, {.colour{1, 0, 0}});
    const Shot recoloured = shot;
    history.record(shot, 0);
    for (const double seconds : {0.1, 0.2, 5.0}) {
        shot.scene.camera.eye.x += 1;
        history.record(shot, seconds);
    }
    CHECK(history.undo().scene.camera.eye.x == 2);
    CHECK(history.undo() == recoloured);
    CHECK(history.undo() == first);
    CHECK(history.undo() == first);
    shot = history.redo();
    CHECK(shot == recoloured);
    shot.look.exposure = 1;
    history.record(shot, 6);
    CHECK(!history.can_redo());
    CHECK(history.undo() == recoloured);
}

}  // namespace
}  // namespace equilux::test
