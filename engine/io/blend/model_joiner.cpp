#include "engine/io/blend/model_joiner.hpp"

#include <utility>

namespace equilux::blender {

void ModelJoiner::add_shape(const Model& shape, Model& whole, const Meshes& earlier) {
    const std::size_t first_material = whole.materials.size();
    const Meshes::key_type key{&shape.meshes[0], first_material};
    SharedList<Mesh>& pair = meshes_[key];
    if (const auto known = earlier.find(key); known != earlier.end()) {
        pair = known->second;
    } else {
        pair.share(shape.meshes, 0);
        pair.share(shape.meshes, 0);
        if (first_material > 0) {
            for (Triangle& triangle : pair.edit(1).triangles) triangle.material += first_material;
        }
    }
    for (Node node : shape.nodes) {
        node.mesh = static_cast<int>(whole.meshes.size());
        whole.nodes.push_back(std::move(node));
    }
    whole.meshes.share(pair, 1);
    whole.materials.insert(whole.materials.end(), shape.materials.begin(), shape.materials.end());
}

Model ModelJoiner::join(const Scene& scene, const std::vector<std::string>& lamp_names) {
    const Meshes earlier = std::exchange(meshes_, {});
    Model whole{.metres_per_unit = 1};
    for (const PlacedModel& placed : scene.models) add_shape(*placed.model, whole, earlier);
    for (const SceneLamp& lamp : scene.lamps) {
        const std::size_t number = whole.node_lights.size();
        whole.nodes.push_back({.name = number < lamp_names.size() ? lamp_names[number] : "World's sun",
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
