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

void edit_model(Shot& shot, std::size_t index, Geometry geometry, const auto& change) {
    PlacedModel placed = shot.scene.models[index];
    ModelEdits edits = shot.edits[index];
    change(edits);
    apply_edits(placed, edits);
    if (geometry == Geometry::Changed) require_in_range(placed);
    shot.scene.models[index] = std::move(placed);
    shot.edits[index] = std::move(edits);
}

}  // namespace

Placement Shot::placement(Item item) const {
    if (item.kind == Item::Kind::Model) return scene.models[item.index].placement;
    const auto edit = edits[item.index].objects.find(item.part);
    return edit == edits[item.index].objects.end() ? Placement{} : edit->second.placement;
}

void Shot::set_placement(Item item, const Placement& placement) {
    const auto [x, y, z] = placement.scale;
    if (std::min({std::abs(x), std::abs(y), std::abs(z)}) < smallest_magnitude)
        throw InputError("a scale cannot be zero");
    require_near_origin(placement.position);
    if (item.kind == Item::Kind::Node) {
        return edit_model(*this, item.index, Geometry::Changed,
                          [&](ModelEdits& all) { all.objects[item.part].placement = placement; });
    }
    require_in_range({scene.models[item.index].model, placement});
    scene.models[item.index].placement = placement;
}

void Shot::set_visible(Item node, bool visible) {
    edit_model(*this, node.index, Geometry::Changed,
               [&](ModelEdits& all) { all.objects[node.part].visible = visible; });
}

Vec3 Shot::position(Item item) const {
    if (item.is_in_model()) return placement(item).position;
    return item.kind == Item::Kind::Sphere ? scene.spheres[item.index].centre
                                           : scene.lamps[item.index].position;
}

Vec3 Shot::position_change(Item item, Vec3 move) const {
    if (item.kind != Item::Kind::Node) return move;
    const PlacedModel& placed = scene.models[item.index];
    const Transform axes =
        placed.placement.transform() * edit_axes(*placed.model, edits[item.index], item.part);
    return axes.is_invertible() ? axes.inverse().direction(move) : Vec3{};
}

void Shot::set_position(Item item, Vec3 position) {
    require_near_origin(position);
    if (item.kind == Item::Kind::Sphere) scene.spheres[item.index].centre = position;
    if (item.kind == Item::Kind::Lamp) scene.lamps[item.index].position = position;
    if (!item.is_in_model()) return;
    Placement moved = placement(item);
    moved.position = position;
    set_placement(item, moved);
}

const SceneLamp* Shot::light(Item item) const {
    if (item.kind == Item::Kind::Lamp) return &scene.lamps[item.index];
    if (item.kind != Item::Kind::Node) return nullptr;
    const Model& model = *scene.models[item.index].model;
    const int index = model.nodes[item.part].light;
    return index < 0 ? nullptr : &model.node_lights[index];
}

void Shot::set_light(Item item, const SceneLamp& light) {
    if (item.kind == Item::Kind::Node)
        return edit_model(*this, item.index, Geometry::Kept,
                          [&](ModelEdits& all) { all.lights[item.part] = light; });
    require_near_origin(light.position);
    if (length(light.direction) < smallest_magnitude) throw InputError("a lamp's direction cannot be zero");
    scene.lamps[item.index] = light;
}

const MeshMaterial& Shot::material(Item item) const {
    if (item.kind == Item::Kind::Sphere) return scene.spheres[item.index].surface->materials[0];
    const PlacedModel& placed = scene.models[item.index];
    return placed.material ? *placed.material : placed.model->materials[item.part];
}

void Shot::set_material(Item item, const MeshMaterial& material) {
    if (item.kind == Item::Kind::Sphere) {
        Model surface = *scene.spheres[item.index].surface;
        surface.materials[0] = material;
        scene.spheres[item.index].surface = std::make_shared<const Model>(std::move(surface));
    } else if (std::optional<MeshMaterial>& replacement = scene.models[item.index].material) {
        replacement = material;
    } else {
        edit_model(*this, item.index, Geometry::Kept,
                   [&](ModelEdits& all) { all.materials[item.part] = material; });
    }
}

std::string Shot::text(const std::filesystem::path& folder) const {
    return to_scn(scene, folder, look, edits);
}

}  // namespace equilux
