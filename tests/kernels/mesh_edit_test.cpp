#include <doctest/doctest.h>

#include "engine/base/error.hpp"
#include "engine/pack/rows.hpp"
#include "engine/scene/hierarchy.hpp"
#include "engine/scene/scene_store.hpp"
#include "tests/kernels/mesh_set.hpp"
#include "tests/kernels/radiance.hpp"

namespace equilux::test {
namespace {

constexpr int loose_count = 12;

/// Instanced balls, loose ones that overlap them and each other, a floor that is there twice, and two lamps.
Scene furnished_scene() {
    MeshSet set(Vec3{0.5, 2, 7});
    set.add(ball_mesh(26), {},
            {{.position{-2, 0, 0}},
             {.position{2, 0, 0}},
             {.position{0, 0, -2}},
             {.position{2, 2, -2}},
             {.position{-2, 2, -2}}});
    set.add(square_mesh(), {.colour{1, 0, 0}}, {{{5, 1, 5}, {}, {0, -1, 0}}});
    set.add(square_mesh(), {.colour{0, 1, 0}}, {{{4, 1, 4}, {0, 90, 0}, {0, -1, 0}}});
    set.add(square_mesh(), {.emission{9, 9, 9}}, {{.position{0, 4, 0}}});
    for (int i = 0; i < loose_count; ++i)
        set.add(ball_mesh(5), {}, {{{0.6, 0.6, 0.6}, {}, {i * 0.4 - 2, 0.5, 1}}});
    set.model.lights.push_back({.intensity{5, 5, 5}, .position{3, 3, 3}});
    flatten(set.model);
    for (std::size_t i = 0; i < set.model.nodes.size(); ++i) set.model.nodes[i].name = std::to_string(i);
    set.model.nodes.back().name = "bulb";
    set.model.materials[1].name = "floor";
    set.model.materials[4].name = "loose";
    Scene scene = set.scene;
    scene.camera.field_of_view = 50;
    scene.models = {{std::make_shared<Model>(set.model)}};
    return scene;
}

void edit(Scene& scene, Item::Kind kind, const std::string& name, const auto& change) {
    SceneStore store(scene.models);
    store.index_names();
    change(store, store.find(kind, name).at(0));
    scene.models = store.models();
}

void move(Scene& scene, const std::string& name, const Placement& by) {
    edit(scene, Item::Kind::Node, name, [&](SceneStore& store, Item node) {
        store.set_transform(node, by.transform() * store.transform(node));
    });
}

void edit_material(Scene& scene, const std::string& name, const auto& change) {
    edit(scene, Item::Kind::Material, name, [&](SceneStore& store, Item item) {
        MeshMaterial material = store.material(item);
        change(material);
        store.set_material(item, material);
    });
}

std::vector<std::string> changed_tables(const PackedScene& before, const PackedScene& after) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < Tables::count; ++i) {
        if (!before.tables->all()[i]->same_version(*after.tables->all()[i]))
            names.emplace_back(Tables::names[i]);
    }
    return names;
}

/// With only the features that it needs, since all of them with motion would be one more long compilation.
void check_shows(const MeshSet& set, Vec3 radiance) {
    Scene scene = set.scene;
    scene.models = {{std::make_shared<Model>(set.model)}};
    for (const Build& build : all_builds()) CHECK(radiance_is(build, scene, radiance));
}

TEST_CASE("a picture does not depend on the edits that came before it") {
    Scene scene = furnished_scene();
    std::vector<std::function<void()>> edits{
        [&] { move(scene, "0", {.position{0, 0.5, 0}}); },
        [&] { move(scene, "7", {{}, {}, {}}); },
        [&] {
            edit(scene, Item::Kind::Node, "7",
                 [](SceneStore& store, Item node) { store.set_transform(node, {.origin{1, 3.5, 0}}); });
        },
        [&] { edit_material(scene, "loose", [](MeshMaterial& material) { material.emission = {1, 2, 3}; }); },
        [&] { move(scene, "7", {.rotation{0, 0, 20}}); },
        [&] { edit_material(scene, "loose", [](MeshMaterial& material) { material.emission = {}; }); },
        [&] { move(scene, "bulb", {.position{-4, 0, 0}}); },
        [&] {
            edit(scene, Item::Kind::Node, "bulb",
                 [](SceneStore& store, Item node) { store.set_light(node, {.intensity{5, 20, 5}}); });
        },
        [&] { move(scene, "5", {.position{0.5, 0, 0}}); },
        [&] { scene.camera.eye.x += 1; }};
    for (int i = 0; i < 2 * loose_count; ++i) {
        edits.emplace_back(
            [&, i] { move(scene, std::to_string(8 + i * 5 % loose_count), {{-1, 1, 1}, {0, 9, 3}, {}}); });
    }
    edits.emplace_back([&] { scene.models[0].placement.rotation.y = 30; });

    const auto picture = [](const Build& build, PackedScene packed) {
        packed.features.glow = true;  // one program serves every edit
        return render_tile(build, packed, 2);
    };
    for (const Build& build : all_builds()) {
        scene = furnished_scene();
        PackedScene packed = pack_scene(scene);
        auto last = picture(build, packed);
        for (std::size_t i = 0; i < edits.size(); ++i) {
            edits[i]();
            const PackedScene before = std::exchange(packed, pack_scene(scene, {.before_edit = &packed}));
            INFO(build.name, ", edit ", i);
            CHECK((picture(build, before) == last));
            const auto next = picture(build, packed);
            CHECK((next != last));
            CHECK((next == picture(build, pack_scene(scene))));
            last = next;
        }
    }
}

TEST_CASE("an edit makes new versions only of the tables that it touches") {
    Scene scene = furnished_scene();
    const std::shared_ptr<const Model> original = scene.models[0].model;
    const PackedScene first = pack_scene(scene);
    scene.camera.eye.x -= 3;
    CHECK(changed_tables(first, pack_scene(scene, {.before_edit = &first})).empty());

    edit_material(scene, "floor", [](MeshMaterial& material) { material.colour.b = 1; });
    CHECK(changed_tables(first, pack_scene(scene, {.before_edit = &first})) ==
          std::vector<std::string>{"materials"});
    CHECK(&scene.models[0].model->meshes[0] == &original->meshes[0]);
    CHECK(original->materials[1].colour.b == 0);

    move(scene, "9", {.position{0, 1, 0}});
    const PackedScene moved = pack_scene(scene, {.before_edit = &first});
    CHECK(moved.tables->vertices.same_version(first.tables->vertices));
    const std::vector<RowRange> changes = moved.tables->triangles.changes_since(first.tables->triangles);
    REQUIRE(changes.size() == 1);
    CHECK(changes[0].count < moved.tables->triangles.size() / 4);
}

TEST_CASE("a handle outlasts a removal, and placements that are edited alike go on sharing their model") {
    const PlacedModel placed = furnished_scene().models[0];
    SceneStore store({placed, placed, placed, placed});
    store.index_names();
    const std::vector<Item> bulbs = store.find(Item::Kind::Node, "bulb");
    REQUIRE(bulbs.size() == 4);
    CHECK(store.find(Item::Kind::Node, "bulb.003") == std::vector{bulbs[3]});
    CHECK(store.find(Item::Kind::Material, "bulb").empty());
    const SceneStore before = store;
    store.replace(bulbs[0], {});
    CHECK(store.find(Item::Kind::Node, "bulb.002") == std::vector{bulbs[3]});
    CHECK(before.find(Item::Kind::Node, "bulb") == bulbs);
    for (const int i : {1, 2, 3}) store.set_transform(bulbs[i], {.origin{0, i < 3 ? 7.0 : 8.0, 0}});
    CHECK(store.transform(bulbs[3]).origin.y == 8);
    const std::vector<PlacedModel> models = store.models();
    REQUIRE(models.size() == 3);
    CHECK(models[0].model == models[1].model);
    CHECK(models[1].model->lights[0].position.y == 7);
    CHECK(models[2].model->lights[0].position.y == 8);
    CHECK(placed.model->lights[0].position.y == 3);
    CHECK(store.models() == models);
}

TEST_CASE("many small meshes that are each placed many times become instances") {
    MeshSet set(Vec3{0, 0, 1});
    std::vector<Placement> places;
    places.reserve(50);
    for (int i = 0; i < 50; ++i) places.push_back({.position{i * 3.0, 0, 0}});
    for (int i = 0; i < 60; ++i) set.add(ball_mesh(5), {}, places);
    REQUIRE(ball_mesh(5).triangles.size() * places.size() < 10'000);
    CHECK(records<kernel::Triangle>(set.pack().tables->triangles).size() ==
          60 * ball_mesh(5).triangles.size());
}

TEST_CASE("what moves while the shutter is open is seen, and casts its shadow, for its share of the time") {
    MeshSet set(Vec3{0, 4, 0});
    set.scene.camera.up = {0, 0, -1};
    set.under_sun({1, 1, 0}, {1, 1, 1}).add(square_mesh(), matte({1, 1, 1}), {{.scale{9, 1, 9}}});
    set.add(square_mesh(), matte({}), {{.scale{0.5, 1, 0.5}}});
    set.scene.max_depth = 1;
    // The black square is in the camera's way for one step, and in the sun's for two.
    Motion motion{.steps = 8};
    for (const double x : {0, 2, 2, 5, 5, 5, 5, 5})
        motion.paths[{0, 1}].push_back(Placement{{0.5, 1, 0.5}, {}, {x, 2, 0}}.transform());
    set.scene.motion = std::make_shared<Motion>(motion);
    const Vec3 lit = Vec3{1, 1, 1} * (std::sqrt(0.5) / pi);
    check_shows(set, lit * (5.0 / 8));

    // For the last three steps the camera looks past the floor.
    motion.cameras.assign(8, set.scene.camera);
    for (std::size_t step = 5; step < 8; ++step)
        motion.cameras[step].eye.z = motion.cameras[step].target.z = 20;
    set.scene.motion = std::make_shared<Motion>(motion);
    check_shows(set, lit * (2.0 / 8));
}

TEST_CASE("a glowing mesh that moves still glows, and lights what is near it") {
    MeshSet set(Vec3{0, 0.5, 0.1});
    set.add(square_mesh(), matte({0.5, 0.5, 0.5})).add(square_mesh(), glowing({2, 2, 2}));
    Motion motion{.steps = 2};
    for (const double height : {1, -1})
        motion.paths[{0, 1}].push_back(Placement{{1000, 1, 1000}, {}, {0, height, 0}}.transform());
    set.scene.motion = std::make_shared<Motion>(motion);
    check_shows(set, {0.5, 0.5, 0.5});
}

TEST_CASE("of faces that coincide, the first in the model is the one that is seen") {
    MeshSet set(Vec3{0.3, 2, 0.4});
    set.add(square_mesh(), {.colour{}, .emission{1, 0, 0}, .specular = 0}, {{{7, 1, 7}, {}, {0, 0.1, 0}}});
    for (int turn = 1; turn < 9; ++turn) {
        set.add(square_mesh(), {.colour{}, .emission{0, 1, 0}, .specular = 0},
                {{{3.0 + turn, 1, 5}, {0, 37.0 * turn, 0}, {0, 0.1, 0}}});
    }
    set.scene.camera.field_of_view = 60;
    for (const Build& build : all_builds()) {
        const auto picture = render_tile(build, set.pack(), 4);
        CHECK(std::ranges::min(picture[0]) > 0);
        CHECK(std::ranges::max(picture[1]) == 0);
    }
}

}  // namespace
}  // namespace equilux::test
