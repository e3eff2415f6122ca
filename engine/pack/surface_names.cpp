#include "engine/pack/surface_names.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "engine/pack/history.hpp"
#include "engine/pack/parts.hpp"

namespace equilux {

namespace {

std::string material_name(const PlacedModel& placed, std::size_t index, const std::string& model_name) {
    if (placed.material) return placed.material->name.empty() ? model_name : placed.material->name;
    const std::string& own = placed.model->materials[index].name;
    return own.empty() ? fmt::format("{} material {}", model_name, index) : own;
}

/// Numbers the second and later uses of a name, as Blender does.
class UniqueNames {
public:
    std::string operator()(const std::string& wanted) {
        std::string name = wanted;
        int& repeats = repeats_[wanted];
        while (!taken_.insert(name).second) name = fmt::format("{}.{:03}", wanted, ++repeats);
        return name;
    }

private:
    std::set<std::string> taken_;
    std::map<std::string, int> repeats_;
};

}  // namespace

SurfaceNames::SurfaceNames(const Scene& scene, PackedScene packed)
    : packed_(std::move(packed)), instance_objects_(packed_.history->geometry.instance_objects()) {
    std::map<std::string, std::uint32_t> indices;
    const auto index_of = [&](const std::string& name) {
        const auto [entry, is_new] = indices.try_emplace(name, names_.size());
        if (is_new) names_.push_back(name);
        return entry->second;
    };
    UniqueNames model_names, object_names;
    // These include the ground.
    for (const PlacedModel& placed : packed_.history->scene.models) {
        const Model& model = *placed.model;
        const std::string stem = model.path.empty() ? "mesh" : model.path.stem().string();
        const std::string model_name = model_names(stem);
        std::vector<std::uint32_t>& materials = materials_.emplace_back();
        for (std::size_t i = 0; i < model.materials.size(); ++i)
            materials.push_back(index_of(material_name(placed, i, model_name)));

        const auto mesh_name = [&](int mesh) {
            return model.path.empty() && !model.meshes[mesh].name.empty() ? model.meshes[mesh].name : stem;
        };
        // Hidden nodes are named too, so that no name changes when an animation shows one.
        std::vector<std::uint32_t> nodes;
        nodes.reserve(model.nodes.size());
        for (const Node& node : model.nodes)
            nodes.push_back(node.mesh < 0 ? 0
                                          : index_of(object_names(
                                                !node.name.empty() ? node.name : mesh_name(node.mesh))));
        for (const Instance& instance : model.instances) {
            const bool has_node = static_cast<std::size_t>(instance.node) < nodes.size();
            objects_.push_back(
                {has_node ? nodes[instance.node] : index_of(object_names(stem)), materials_.size() - 1});
        }
    }
    for (const Sphere* sphere : sphere_packing_order(scene, packed_.walls))
        spheres_.push_back(static_cast<std::uint32_t>(sphere - scene.spheres.data()));
}

SurfaceNames::Indices SurfaceNames::of_hit(int id, int instance) const {
    if (id < kernel::FIRST_TRIANGLE) {
        const auto index = static_cast<std::uint32_t>(names_.size() + spheres_[id]);
        return {index, index};
    }
    const std::uint32_t triangle = id - kernel::FIRST_TRIANGLE;
    const Piece& piece = *std::prev(
        std::ranges::upper_bound(packed_.history->geometry.pieces(), triangle, {}, &Piece::first_triangle));
    const Object& object = objects_[instance < 0 ? piece.objects.front() : instance_objects_[instance]];
    return {object.name,
            materials_[object.model][piece.mesh->triangles[triangle - piece.first_triangle].material]};
}

std::string SurfaceNames::name(std::uint32_t index) const {
    return index < names_.size() ? names_[index] : fmt::format("sphere {}", index - names_.size());
}

}  // namespace equilux
