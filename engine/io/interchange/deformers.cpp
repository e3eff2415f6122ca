#include <algorithm>

#include "engine/io/interchange/source_mesh.hpp"
#include "engine/io/mesh/smoother.hpp"

namespace equilux {

namespace {

/// Of the triangles around each vertex, once the positions have moved by `offsets`, if there are any.
std::vector<Vec3> mean_normals(const Mesh& mesh, const std::vector<Float3>& offsets) {
    std::vector<Vec3> normals(mesh.positions.size());
    const auto at = [&](std::uint32_t vertex) {
        return to_vec3(mesh.positions[vertex]) + (offsets.empty() ? Vec3{} : to_vec3(offsets[vertex]));
    };
    for (const auto& [corners, material] : mesh.triangles) {
        const Vec3 area = cross(at(corners[1]) - at(corners[0]), at(corners[2]) - at(corners[0]));
        for (const std::uint32_t corner : corners) normals[corner] = normals[corner] + area;
    }
    for (Vec3& normal : normals) normal = to_vec3(unit_or_zero(normal));
    return normals;
}

}  // namespace

void add_influences(const SourceMesh& source, std::span<const std::uint32_t> sources, Mesh& mesh) {
    using Weight = SourceMesh::JointWeight;
    if (source.weights.empty()) return;
    constexpr std::size_t most = 32;
    mesh.influences.emplace_back(sources.size());
    std::vector<Weight> strongest;
    for (std::size_t vertex = 0; vertex < sources.size(); ++vertex) {
        const auto own = std::ranges::equal_range(source.weights, sources[vertex], {}, &Weight::position);
        strongest.resize(std::min(own.size(), most));
        std::ranges::partial_sort_copy(own, strongest, std::greater{}, &Weight::weight, &Weight::weight);
        for (std::size_t i = 0; i < strongest.size(); ++i) {
            if (i / 4 == mesh.influences.size()) mesh.influences.emplace_back(sources.size());
            Influences& four = mesh.influences[i / 4][vertex];
            four.joints[i % 4] = static_cast<std::uint16_t>(strongest[i].joint + 1);
            four.weights[i % 4] = strongest[i].weight;
        }
    }
}

void add_morph_targets(const SourceMesh& source, std::span<const std::uint32_t> sources, Mesh& mesh,
                       const std::function<void(std::size_t)>& count) {
    if (source.shapes.empty()) return;
    using Pair = std::pair<std::uint32_t, std::size_t>;
    std::vector<Pair> vertices;
    for (const std::uint32_t position : sources) vertices.emplace_back(position, vertices.size());
    std::ranges::sort(vertices);
    const std::vector<Vec3> at_rest = mean_normals(mesh, {});
    count(source.shapes.size() * sizeof(MorphTarget));
    for (const SourceMesh::Shape& shape : source.shapes) {
        MorphTarget& target = mesh.morph_targets.emplace_back();
        for (const auto& [position, offset] : shape) {
            if (!is_moderate(length(to_vec3(offset)))) continue;
            for (const Pair& found : std::ranges::equal_range(vertices, position, {}, &Pair::first)) {
                target.positions.resize(sources.size());
                target.positions[found.second] = offset;
            }
        }
        if (target.positions.empty()) continue;
        count(2 * sources.size() * sizeof(Float3));
        // Files leave a shape's normals out, or at zero. They turn as the triangles around them do.
        const std::vector<Vec3> moved = mean_normals(mesh, target.positions);
        for (std::size_t vertex = 0; vertex < moved.size(); ++vertex) {
            const bool is_flat = mesh.normals[vertex] == Float3{};
            target.normals.push_back(is_flat ? Float3{} : to_float3(moved[vertex] - at_rest[vertex]));
        }
    }
}

}  // namespace equilux
