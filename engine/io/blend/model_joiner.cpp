#include "engine/io/blend/model_joiner.hpp"

#include <algorithm>
#include <utility>

namespace equilux::blender {

/// Objects that share a material in Blender share it here, so that it has one name and is edited once.
std::uint32_t ModelJoiner::slot_of(const MeshMaterial& material, Model& whole) {
    std::vector<std::uint32_t>& namesakes = slots_[material.name];
    for (const std::uint32_t slot : namesakes) {
        if (whole.materials[slot] == material) return slot;
    }
    whole.materials.push_back(material);
    return namesakes.emplace_back(static_cast<std::uint32_t>(whole.materials.size() - 1));
}

void ModelJoiner::add_shape(const Model& shape, Model& whole, const Meshes& earlier) {
    std::vector<std::uint32_t> slots;
    slots.reserve(shape.materials.size());
    for (const MeshMaterial& material : shape.materials) slots.push_back(slot_of(material, whole));
    const auto [entry, is_new] = meshes_.try_emplace({&shape.meshes[0], slots});
    SharedList<Mesh>& pair = entry->second;
    if (const auto known = earlier.find(entry->first); known != earlier.end()) {
        pair = known->second;
    } else if (is_new) {
        pair.share(shape.meshes, 0);
        pair.share(shape.meshes, 0);
        const auto is_renumbered = [&](const Triangle& triangle) {
            return slots[triangle.material] != triangle.material;
        };
        if (std::ranges::any_of(pair[0].triangles, is_renumbered)) {
            for (Triangle& triangle : pair.edit(1).triangles) triangle.material = slots[triangle.material];
        }
    }
    for (Node node : shape.nodes) {
        node.mesh = static_cast<int>(whole.meshes.size());
        whole.nodes.push_back(std::move(node));
    }
    whole.meshes.share(pair, 1);
}

Model ModelJoiner::join(const Scene& scene, const std::vector<std::string>& lamp_names) {
    const Meshes earlier = std::exchange(meshes_, {});
    slots_.clear();
    Model whole{.metres_per_unit = 1};
    for (const PlacedModel& placed : scene.models) add_shape(*placed.model, whole, earlier);
    for (const SceneLamp& lamp : scene.lamps) {
        const std::size_t number = whole.node_lights.size();
        whole.nodes.push_back({.name = lamp_names.at(number),
                               .matrix = Transform::looking(lamp.position, lamp.direction, lamp.up),
                               .light = static_cast<int>(number)});
        whole.node_lights.push_back(lamp);
    }
    return whole;
}

void add_camera(Model& model, const NamedCamera& named) {
    const auto& [name, camera, aspect] = named;
    model.nodes.push_back({.name = name,
                           .matrix = Transform::looking(camera.eye, camera.target - camera.eye, camera.up),
                           .camera = static_cast<int>(model.node_cameras.size())});
    model.node_cameras.push_back({name, camera, length(camera.target - camera.eye), aspect});
}

}  // namespace equilux::blender
