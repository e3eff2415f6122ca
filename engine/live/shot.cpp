#include "engine/live/shot.hpp"

#include <algorithm>

#include "engine/io/scn/scn_writer.hpp"

namespace equilux {

namespace {

void require_near_origin(Vec3 point) {
    if (!(length(point) <= largest_magnitude))
        throw InputError("that is further than the limit of 1e15 from the origin");
}

enum class Geometry { Kept, Changed };

void edit_model(Shot& shot, Item item, Geometry geometry, const auto& change) {
    SceneStore store = shot.store;
    change(store);
    std::vector<PlacedModel> models = store.models();
    if (geometry == Geometry::Changed) require_in_range(models[item.index]);
    shot.scene.models = std::move(models);
    shot.store = std::move(store);
}

}  // namespace

void Shot::set_placement(Item item, const Placement& placement) {
    const auto [x, y, z] = placement.scale;
    if (std::min({std::abs(x), std::abs(y), std::abs(z)}) < smallest_magnitude)
        throw InputError("a scale cannot be zero");
    require_near_origin(placement.position);
    edit_model(*this, item, Geometry::Changed, [&](SceneStore& all) { all.set_placement(item, placement); });
}

void Shot::set_visible(Item node, bool visible) {
    edit_model(*this, node, Geometry::Changed, [&](SceneStore& all) { all.set_visible(node, visible); });
}

Vec3 Shot::position(Item item) const {
    if (item.is_in_model()) return store.placement(item).position;
    return item.kind == Item::Kind::Sphere ? scene.spheres[item.index].centre
                                           : scene.lamps[item.index].position;
}

Vec3 Shot::position_change(Item item, Vec3 move) const {
    if (item.kind != Item::Kind::Node) return move;
    const PlacedModel& placed = scene.models[item.index];
    const Transform axes =
        placed.placement.transform() * edit_axes(*placed.model, store.edits()[item.index], item.part);
    return axes.is_invertible() ? axes.inverse().direction(move) : Vec3{};
}

void Shot::set_position(Item item, Vec3 position) {
    require_near_origin(position);
    if (item.kind == Item::Kind::Sphere) scene.spheres[item.index].centre = position;
    if (item.kind == Item::Kind::Lamp) scene.lamps[item.index].position = position;
    if (!item.is_in_model()) return;
    Placement moved = store.placement(item);
    moved.position = position;
    set_placement(item, moved);
}

const SceneLamp* Shot::light(Item item) const {
    if (item.kind == Item::Kind::Lamp) return &scene.lamps[item.index];
    return item.kind == Item::Kind::Node ? store.light(item) : nullptr;
}

void Shot::set_light(Item item, const SceneLamp& light) {
    if (item.kind == Item::Kind::Node)
        return edit_model(*this, item, Geometry::Kept, [&](SceneStore& all) { all.set_light(item, light); });
    require_near_origin(light.position);
    if (length(light.direction) < smallest_magnitude) throw InputError("a lamp's direction cannot be zero");
    scene.lamps[item.index] = light;
}

const MeshMaterial& Shot::material(Item item) const {
    return item.is_in_model() ? store.material(item) : scene.spheres[item.index].surface->materials[0];
}

void Shot::set_material(Item item, const MeshMaterial& material) {
    if (item.is_in_model())
        return edit_model(*this, item, Geometry::Kept,
                          [&](SceneStore& all) { all.set_material(item, material); });
    Model surface = *scene.spheres[item.index].surface;
    surface.materials[0] = material;
    scene.spheres[item.index].surface = std::make_shared<const Model>(std::move(surface));
}

std::string Shot::text(const std::filesystem::path& folder) const {
    return to_scn(scene, folder, look, store.edits());
}

}  // namespace equilux
