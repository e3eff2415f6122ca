#include "engine/scene/deformation.hpp"

#include <algorithm>
#include <map>

#include "engine/scene/hierarchy.hpp"

namespace equilux {

namespace {

/// Vertices go straight from key to key, and each key is a copy of the triangles.
std::size_t intervals_for(std::size_t triangles) {
    constexpr std::size_t most_triangles = 2'000'000, most_intervals = 8;
    return std::clamp<std::size_t>(most_triangles / std::max<std::size_t>(triangles, 1), 1, most_intervals);
}

}  // namespace

void add_deformation_keys(Model& model, std::span<const Animation* const> animations, double open,
                          double close) {
    std::map<int, std::vector<Pose>> poses;  // by node, in the space that its mesh is in now
    std::size_t triangles = 0;
    for (const Instance& instance : model.instances) {
        if (instance.node < 0) continue;
        const Mesh& rest = model.meshes[model.nodes[instance.node].mesh];
        const bool may_deform = !rest.morph_targets.empty() || !rest.influences.empty();
        if (may_deform && poses.try_emplace(instance.node).second) triangles += rest.triangles.size();
    }
    if (poses.empty()) return;

    const std::size_t intervals = intervals_for(triangles);
    const std::vector<Transform> middle = node_transforms(model);
    Model moving = model;
    for (std::size_t key = 0; key <= intervals; ++key) {
        const double time = std::lerp(open, close, static_cast<double>(key) / static_cast<double>(intervals));
        for (const Animation* animation : animations) animation->apply(moving, time);
        const std::vector<Transform> transforms = node_transforms(moving);
        for (auto& [node, keys] : poses) {
            auto [pose, place] = pose_at(moving, node, transforms);
            const Transform shift{.origin = place.origin - pose_at(model, node, middle).second.origin};
            for (Transform& joint : pose.joints) joint = shift * joint;
            keys.push_back(std::move(pose));
        }
    }

    std::map<int, std::uint32_t> keyed_meshes;
    for (Instance& instance : model.instances) {
        const auto found = poses.find(instance.node);
        if (found == poses.end() ||
            std::ranges::count(found->second, found->second.front()) == std::ssize(found->second))
            continue;
        const auto [entry, is_new] = keyed_meshes.try_emplace(instance.node, model.meshes.size());
        if (is_new) {
            Mesh mesh = model.meshes[instance.mesh];
            mesh.keys.clear();
            for (const Pose& pose : found->second) {
                Mesh posed = posed_mesh(model.meshes[pose.mesh], pose);
                mesh.keys.push_back({std::move(posed.positions), std::move(posed.normals)});
            }
            model.meshes.push_back(std::move(mesh));
            model.poses.emplace_back();  // so that flatten() drops it
        }
        instance.mesh = entry->second;
    }
}

}  // namespace equilux
