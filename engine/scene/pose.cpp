// Morph targets and linear blend skinning, as sections 3.7.2.2 and 3.7.3 of glTF 2.0 define them.

#include <algorithm>

#include "engine/scene/hierarchy.hpp"
#include "engine/scene/scene.hpp"

namespace equilux {

namespace {

template <typename Value>
void add_offsets(std::vector<Value>& values, const std::vector<Float3>& offsets, float weight) {
    for (std::size_t vertex = 0; vertex < std::min(values.size(), offsets.size()); ++vertex) {
        for (int axis = 0; axis < 3; ++axis) values[vertex][axis] += weight * offsets[vertex][axis];
    }
}

/// Weights are divided by their sum, which files round. A vertex with none follows the first joint.
Transform blended_joints(const Mesh& rest, std::size_t vertex, const std::vector<Transform>& joints) {
    Transform sum{{}, {}, {}, {}};
    double total = 0;
    for (const std::vector<Influences>& set : rest.influences) {
        for (int i = 0; i < 4; ++i) {
            const double weight = set[vertex].weights[i];
            if (weight <= 0 || set[vertex].joints[i] >= joints.size()) continue;
            const Transform& joint = joints[set[vertex].joints[i]];
            sum = {sum.x + joint.x * weight, sum.y + joint.y * weight, sum.z + joint.z * weight,
                   sum.origin + joint.origin * weight};
            total += weight;
        }
    }
    if (total == 0) return joints.front();
    return {sum.x * (1 / total), sum.y * (1 / total), sum.z * (1 / total), sum.origin * (1 / total)};
}

Float3 unit_or_zero(Vec3 vector) {
    return std::isnormal(length(vector)) ? to_float3(unit(vector)) : Float3{};
}

}  // namespace

Mesh posed_mesh(const Mesh& rest, const Pose& pose) {
    Mesh mesh{rest.triangles, rest.positions, rest.normals, rest.tangents,
              rest.colours,   rest.uv_sets,   rest.name};
    mesh.back_to_back = rest.back_to_back;
    mesh.attributes = rest.attributes;
    mesh.shape = rest.shape;
    mesh.radii = rest.radii;
    for (std::size_t i = 0; i < std::min(pose.morph_weights.size(), rest.morph_targets.size()); ++i) {
        const float weight = pose.morph_weights[i];
        if (weight == 0) continue;
        add_offsets(mesh.positions, rest.morph_targets[i].positions, weight);
        add_offsets(mesh.normals, rest.morph_targets[i].normals, weight);
        add_offsets(mesh.tangents, rest.morph_targets[i].tangents, weight);
    }
    for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
        const Transform skin = pose.joints.empty() ? Transform{} : blended_joints(rest, vertex, pose.joints);
        const Vec3 position = skin.point(to_vec3(mesh.positions[vertex]));
        mesh.positions[vertex] = length(position) <= largest_magnitude ? to_float3(position) : Float3{};
        if (!mesh.normals.empty())
            mesh.normals[vertex] = unit_or_zero(skin.normal(to_vec3(mesh.normals[vertex])));
        if (mesh.tangents.empty()) continue;
        Float4& tangent = mesh.tangents[vertex];
        std::ranges::copy(unit_or_zero(skin.direction({tangent[0], tangent[1], tangent[2]})),
                          tangent.begin());
    }
    return mesh;
}

}  // namespace equilux
