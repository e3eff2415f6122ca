#include "engine/live/items.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/scene/hierarchy.hpp"
#include "engine/scene/model_edits.hpp"

namespace equilux {

namespace {

std::string lamp_name(const SceneLamp& lamp, std::size_t index) {
    return fmt::format("Lamp {} ({})", index + 1, lamp_kind_names.at(static_cast<std::size_t>(lamp.kind)));
}

std::string node_name(const Model& model, std::size_t index) {
    const Node& node = model.nodes[index];
    if (!node.name.empty()) return node.name;
    if (node.light >= 0) return lamp_name(model.node_lights[node.light], node.light);
    const bool has_named_mesh = node.mesh >= 0 && !model.meshes[node.mesh].name.empty();
    return has_named_mesh ? model.meshes[node.mesh].name : fmt::format("Object {}", index);
}

void include_box(Bounds& all, const Bounds& box, const Transform& transform = {}) {
    if (box.empty()) return;
    for (const Vec3 corner : box.corners()) all.include(transform.point(corner));
}

Bounds material_bounds(const PlacedModel& placed, std::size_t material) {
    std::vector<Bounds> boxes;
    for (const Mesh& mesh : placed.model->meshes) {
        Bounds& box = boxes.emplace_back();
        for (const Triangle& triangle : mesh.triangles) {
            if (placed.material || triangle.material == material) box.include(mesh, triangle);
        }
    }
    Bounds all;
    const Transform placement = placed.placement.transform();
    for (const Instance& instance : placed.model->instances)
        include_box(all, boxes[instance.mesh], placement * instance.transform);
    return all;
}

/// Joints, cameras and empty groups are left out.
void list_nodes(const Model& model, std::size_t model_index, std::vector<ItemRow>& rows) {
    std::vector<std::vector<std::size_t>> children(model.nodes.size());  // the last first
    std::vector<ItemRow> waiting;
    for (std::size_t index = model.nodes.size(); index-- > 0;) {
        const Node& node = model.nodes[index];
        if (node.mesh < 0 && node.light < 0 && children[index].empty()) continue;
        if (node.parent >= 0) children[node.parent].push_back(index);
        if (node.parent < 0) waiting.push_back({{Item::Kind::Node, model_index, index}, 1});
    }
    while (!waiting.empty()) {
        const ItemRow row = rows.emplace_back(waiting.back());
        waiting.pop_back();
        for (const std::size_t child : children[row.item.part])
            waiting.push_back({{Item::Kind::Node, model_index, child}, row.depth + 1});
    }
}

void list_model(const PlacedModel& placed, std::size_t index, ItemGroup group, std::vector<ItemRow>& rows) {
    const Model& model = *placed.model;
    rows.push_back({{Item::Kind::Model, index}});
    if (group == ItemGroup::Objects) return list_nodes(model, index, rows);
    for (std::size_t node = 0; group == ItemGroup::Lamps && node < model.nodes.size(); ++node) {
        if (model.nodes[node].light >= 0) rows.push_back({{Item::Kind::Node, index, node}, 1});
    }
    for (std::size_t part = 0; part < (placed.material ? 1 : model.materials.size()); ++part) {
        const MeshMaterial& material = placed.material ? *placed.material : model.materials[part];
        if (group == ItemGroup::Materials || material.glows() || material.medium_glows())
            rows.push_back({{Item::Kind::Material, index, part}, 1});
    }
    if (rows.back().depth == 0) rows.pop_back();
}

}  // namespace

bool holds_item(const Scene& scene, Item item) {
    if (!item.is_in_model())
        return item.index < (item.kind == Item::Kind::Sphere ? scene.spheres.size() : scene.lamps.size());
    if (item.index >= scene.models.size()) return false;
    const Model& model = *scene.models[item.index].model;
    return item.part < (item.kind == Item::Kind::Material ? model.materials.size() : model.nodes.size());
}

std::string name_of(const Scene& scene, Item item) {
    if (item.kind == Item::Kind::Sphere) return fmt::format("Sphere {}", item.index + 1);
    if (item.kind == Item::Kind::Lamp) return lamp_name(scene.lamps[item.index], item.index);
    const PlacedModel& placed = scene.models[item.index];
    if (item.kind == Item::Kind::Model) return placed.model->path.filename().string();
    if (item.kind == Item::Kind::Node) return node_name(*placed.model, item.part);
    if (placed.material) return "Material of " + placed.model->path.filename().string();
    const std::string& name = placed.model->materials[item.part].name;
    return name.empty() ? fmt::format("Material {}", item.part) : name;
}

Bounds bounds_of(const Scene& scene, Item item) {
    if (item.kind == Item::Kind::Lamp)
        return {scene.lamps[item.index].position, scene.lamps[item.index].position};
    if (item.kind == Item::Kind::Sphere) {
        const Sphere& sphere = scene.spheres[item.index];
        const Vec3 reach{sphere.radius, sphere.radius, sphere.radius};
        return {sphere.centre - reach, sphere.centre + reach};
    }
    const PlacedModel& placed = scene.models[item.index];
    if (item.kind == Item::Kind::Material) return material_bounds(placed, item.part);
    return item.kind == Item::Kind::Node ? node_bounds(*placed.model, item.part, placed.placement.transform())
                                         : model_bounds(*placed.model, placed.placement.transform());
}

Bounds subject_bounds(const Scene& scene, double largest_radius) {
    Bounds all;
    for (std::size_t index = 0; index < scene.models.size(); ++index)
        include_box(all, bounds_of(scene, {Item::Kind::Model, index}));
    for (std::size_t index = 0; index < scene.spheres.size(); ++index) {
        if (scene.spheres[index].radius <= largest_radius)
            include_box(all, bounds_of(scene, {Item::Kind::Sphere, index}));
    }
    return all;
}

std::vector<Item> materials_of(const Scene& scene, Item item) {
    if (!item.is_in_model()) return {};
    if (item.kind == Item::Kind::Material) return {item};
    const PlacedModel& placed = scene.models[item.index];
    const int mesh = item.kind == Item::Kind::Node ? placed.model->nodes[item.part].mesh : -1;
    if (placed.material && (mesh >= 0 || item.kind == Item::Kind::Model))
        return {{Item::Kind::Material, item.index}};
    if (mesh < 0) return {};
    std::vector<bool> used(placed.model->materials.size());
    for (const Triangle& triangle : placed.model->meshes[mesh].triangles) used[triangle.material] = true;
    std::vector<Item> materials;
    for (std::size_t part = 0; part < used.size(); ++part) {
        if (used[part]) materials.push_back({Item::Kind::Material, item.index, part});
    }
    return materials;
}

std::vector<ItemRow> list_items(const Scene& scene, ItemGroup group, std::string_view filter) {
    std::vector<ItemRow> rows;
    for (std::size_t index = 0; group != ItemGroup::Materials && index < scene.lamps.size(); ++index)
        rows.push_back({{Item::Kind::Lamp, index}});
    for (std::size_t index = 0; index < scene.models.size(); ++index)
        list_model(scene.models[index], index, group, rows);
    // A sphere's material is its own.
    for (std::size_t index = 0; index < scene.spheres.size(); ++index) {
        if (group != ItemGroup::Lamps || scene.spheres[index].glows())
            rows.push_back({{Item::Kind::Sphere, index}});
    }
    if (filter.empty()) return rows;
    const std::string wanted = lower_case(filter);
    std::erase_if(rows, [&](const ItemRow& row) {
        return lower_case(name_of(scene, row.item)).find(wanted) == std::string::npos;
    });
    for (ItemRow& row : rows) row.depth = 0;
    return rows;
}

std::vector<LampPlace> lamp_places(const Scene& scene) {
    std::vector<LampPlace> places;
    const auto add = [&](Item item, LampKind kind, Vec3 position, Vec3 direction) {
        const bool all_round = kind == LampKind::Point || length(direction) == 0;
        places.push_back({item, position, all_round ? Vec3{} : unit(direction)});
    };
    for (const SceneLamp& lamp : scene.lamps)
        add({Item::Kind::Lamp, places.size()}, lamp.kind, lamp.position, lamp.direction);
    for (std::size_t index = 0; index < scene.models.size(); ++index) {
        const Model& model = *scene.models[index].model;
        if (model.node_lights.empty()) continue;
        const std::vector<Transform> transforms = node_transforms(model);
        for (std::size_t node = 0; node < model.nodes.size(); ++node) {
            if (model.nodes[node].light < 0) continue;
            const Transform place = scene.models[index].placement.transform() * transforms[node];
            add({Item::Kind::Node, index, node}, model.node_lights[model.nodes[node].light].kind,
                place.origin, place.z * -1);
        }
    }
    return places;
}

}  // namespace equilux
