#include "engine/scene/model_edits.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux {

namespace {

/// Only its joints place a skinned mesh, so it is moved by those at the top of its skeleton.
std::vector<std::size_t> nodes_that_place(const Model& model, std::size_t node) {
    const int skin = model.nodes[node].skin;
    if (skin < 0 || model.skins[skin].empty()) return {node};
    std::set<int> joints;
    for (const Joint& joint : model.skins[skin]) joints.insert(static_cast<int>(joint.node));
    std::vector<std::size_t> roots;
    for (const int joint : joints) {
        int above = model.nodes[joint].parent;
        while (above >= 0 && !joints.contains(above)) above = model.nodes[above].parent;
        if (above < 0) roots.push_back(joint);
    }
    return roots;
}

bool only_moves(const Placement& placement) {
    return placement == Placement{.position = placement.position};
}

/// For each of the nodes that are `wanted`, node_bounds(). It takes one pass however many they are.
std::vector<Bounds> bounds_of_nodes(const Model& model, std::vector<bool> wanted,
                                    const Transform& placement) {
    const std::vector<Transform> transforms = node_transforms(model);
    std::vector<Bounds> all(model.nodes.size());
    std::map<int, Bounds> boxes;
    for (std::size_t index = 0; index < model.nodes.size(); ++index) {
        const Node& part = model.nodes[index];
        wanted[index] = wanted[index] || (part.parent >= 0 && wanted[part.parent]);
        if (!wanted[index]) continue;
        Transform place = placement * transforms[index];
        if (part.light >= 0) all[index].include(place.origin);
        if (part.mesh < 0) continue;
        if (part.skin >= 0 && !model.skins[part.skin].empty()) {
            const Joint& first = model.skins[part.skin].front();
            place = placement * transforms[first.node] * first.inverse_bind;
        }
        Bounds& box = boxes[part.mesh];
        if (box.empty()) box = mesh_bounds(model.meshes[part.mesh]);
        for (const Vec3 corner : box.corners()) {
            if (part.copies.empty()) all[index].include(place.point(corner));
            for (const Transform& copy : part.copies) all[index].include(place.point(copy.point(corner)));
        }
    }
    for (std::size_t index = all.size(); index-- > 0;) {
        const int parent = model.nodes[index].parent;
        if (all[index].empty()) {
            all[index].include(placement.point(transforms[index].origin));
        } else if (parent >= 0) {
            for (const Vec3 corner : {all[index].low, all[index].high}) all[parent].include(corner);
        }
    }
    return all;
}

void place_node(Model& model, const Model& rest, std::size_t index, const Transform& change) {
    const Transform above = transform_above(rest, index);
    if (!above.is_invertible()) return;
    Node& node = model.nodes[index];
    const bool may_be_animated = !node.matrix && !model.animations.empty();
    node.matrix = above.inverse() * change * above * node.local_transform();
    if (!(node.matrix->magnitude() <= largest_magnitude))
        throw InputError(fmt::format("object {} would be over the limit of 1e15", index));
    if (may_be_animated) node.split_matrix();
}

}  // namespace

void apply_edits(PlacedModel& placed, ModelEdits& edits) {
    Model rest = *placed.model;
    if (rest.nodes.empty()) flatten(rest);
    if (!edits.unedited) {
        edits.unedited = std::make_shared<const Model>(Model{.meshes = rest.meshes,
                                                             .materials = rest.materials,
                                                             .nodes = rest.nodes,
                                                             .first_part = rest.first_part,
                                                             .node_lights = rest.node_lights});
    }
    rest.materials = edits.unedited->materials;
    rest.nodes = edits.unedited->nodes;
    rest.node_lights = edits.unedited->node_lights;

    Model model = rest;
    for (const auto& [index, material] : edits.materials) model.materials.at(index) = material;
    if (edits.images) model.images = *std::exchange(edits.images, {});
    std::map<int, int> uses;
    for (const Node& node : model.nodes) ++uses[node.light];
    for (const auto& [node, light] : edits.lights) {
        // Other nodes may share the light, and an animation refers to it by its number.
        int& index = model.nodes.at(node).light;
        if (uses[index]-- > 1) {
            index = static_cast<int>(model.node_lights.size());
            model.node_lights.emplace_back();
        }
        model.node_lights.at(index) = light;
    }
    std::vector<bool> turns(rest.nodes.size());
    for (const auto& [node, edit] : edits.objects) turns.at(node) = !only_moves(edit.placement);
    const std::vector<Bounds> boxes = bounds_of_nodes(rest, turns, {});
    for (const auto& [node, edit] : edits.objects) {
        model.nodes[node].visible = edit.visible.value_or(model.nodes[node].visible);
        if (edit.transform) model.nodes[node].matrix = edit.transform;
        if (edit.placement == Placement{}) continue;
        Transform change = edit.placement.transform();
        const Vec3 middle = boxes[node].centre();
        if (turns[node]) change = Transform{.origin = middle} * change * Transform{.origin = middle * -1};
        for (const std::size_t target : nodes_that_place(rest, node)) place_node(model, rest, target, change);
    }
    flatten(model);
    placed.model = std::make_shared<Model>(std::move(model));
}

void require_in_range(const PlacedModel& placed) {
    const Bounds bounds = model_bounds(*placed.model);
    if (bounds.empty() || bounds.is_in_range(placed.placement.transform())) return;
    throw InputError(fmt::format("{} would reach further than the limit of 1e15 from the origin",
                                 placed.model->path.filename().string()));
}

Bounds node_bounds(const Model& model, std::size_t node, const Transform& placement) {
    std::vector<bool> wanted(model.nodes.size());
    wanted.at(node) = true;
    return bounds_of_nodes(model, wanted, placement)[node];
}

Transform edit_axes(const Model& model, const ModelEdits& edits, std::size_t node) {
    if (!edits.unedited) return {};
    const std::size_t target = nodes_that_place(model, node).front();
    const Transform before = transform_above(*edits.unedited, target);
    return before.is_invertible() ? transform_above(model, target) * before.inverse() : Transform{};
}

}  // namespace equilux
