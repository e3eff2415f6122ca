#include "engine/pack/tangents.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <tuple>

namespace equilux {

namespace {

/// The part of `vector` that lies across `normal`, as a unit vector or zero.
Vec3 unit_across(Vec3 vector, Vec3 normal) {
    const Vec3 across = vector - normal * dot(vector, normal);
    return length(across) > 0 ? unit(across) : Vec3{};
}

/// For each vertex, one that stands for all with its key.
std::vector<std::uint32_t> weld(const Mesh& mesh, const auto& key) {
    std::vector<std::uint32_t> order(mesh.positions.size()), welded(order.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, key);
    for (std::size_t i = 0; i < order.size(); ++i)
        welded[order[i]] = i > 0 && key(order[i]) == key(order[i - 1]) ? welded[order[i - 1]] : order[i];
    return welded;
}

std::vector<std::uint32_t> weld_equal(const Mesh& mesh, int uv_set) {
    return weld(mesh, [&](std::uint32_t i) {
        return std::tie(mesh.positions[i], mesh.normals[i], mesh.uv_sets[uv_set][i]);
    });
}

/// Ignores whole repeats of the map, and the rounding that parts the two sides of a seam.
std::vector<std::uint32_t> weld_repeats(const Mesh& mesh, int uv_set) {
    float reach = 0;
    for (const auto& [x, y, z] : mesh.positions)
        reach = std::max({reach, std::abs(x), std::abs(y), std::abs(z)});
    // Adding a larger number rounds away the last bits.
    const auto coarse = [](Float3 row, float offset) {
        return Float3{row[0] + offset, row[1] + offset, row[2] + offset};
    };
    return weld(mesh, [&](std::uint32_t i) {
        const auto [u, v] = mesh.uv_sets[uv_set][i];
        return std::tuple(coarse(mesh.positions[i], 12 * reach), coarse(mesh.normals[i], 96),
                          u - std::floor(u), v - std::floor(v));
    });
}

/// The tangents of one set of texture coordinates. Mirrored triangles are summed apart from the others.
class TangentSums {
public:
    TangentSums(const Mesh& mesh, int uv_set)
        : mesh_(mesh),
          welded_(weld_equal(mesh, uv_set)),
          tiled_(weld_repeats(mesh, uv_set)),
          sums_(welded_.size()),
          tiled_sums_(welded_.size()),
          sides_(welded_.size()) {}

    /// Adds the triangle's tangent to each corner, weighted by the angle there.
    void add(const Triangle& triangle, const Texture& map) {
        std::array<Vec3, 3> points, places;
        for (std::size_t i = 0; i < 3; ++i) {
            const auto [u, v] = mesh_.uv_sets[map.uv_set][triangle.corners[i]];
            points[i] = to_vec3(mesh_.positions[triangle.corners[i]]);
            places[i] = {dot(to_vec3(map.u_row), {u, v, 0}), dot(to_vec3(map.v_row), {u, v, 0}), 0};
        }
        const Vec3 to_b = places[1] - places[0], to_c = places[2] - places[0];
        const double area = cross(to_b, to_c).z;
        if (area == 0) return;
        const Vec3 tangent =
            ((points[1] - points[0]) * to_c.y - (points[2] - points[0]) * to_b.y) * (1 / area);
        // An image's v runs downwards, and the bitangent upwards.
        const std::uint8_t side = area > 0 ? 1 : 0;
        for (std::size_t i = 0; i < 3; ++i) {
            const std::uint32_t vertex = triangle.corners[i];
            const Vec3 normal = to_vec3(mesh_.normals[vertex]);
            const double cosine = dot(unit_across(points[(i + 1) % 3] - points[i], normal),
                                      unit_across(points[(i + 2) % 3] - points[i], normal));
            const Vec3 share = unit_across(tangent, normal) * std::acos(std::clamp(cosine, -1.0, 1.0));
            for (Float3* sum : {&sums_[welded_[vertex]][side], &tiled_sums_[tiled_[vertex]][side]})
                *sum = to_float3(to_vec3(*sum) + share);
            sides_[vertex] |= 1 << side;
        }
    }

    Float4 tangent(std::size_t vertex) const {
        if (sides_[vertex] != 1 && sides_[vertex] != 2) return {};
        const bool mirrored = sides_[vertex] == 2;
        const Vec3 own = unit_across(to_vec3(sums_[welded_[vertex]][mirrored ? 1 : 0]), {}),
                   tiled = unit_across(to_vec3(tiled_sums_[tiled_[vertex]][mirrored ? 1 : 0]), {});
        // Where a map wraps around and goes on in much the same direction, MikkTSpace would leave a seam.
        const auto [x, y, z] = to_float3(dot(own, tiled) > 0.94 ? tiled : own);
        return {x, y, z, mirrored ? -1.0F : 1.0F};
    }

private:
    const Mesh& mesh_;
    std::vector<std::uint32_t> welded_, tiled_;
    std::vector<std::array<Float3, 2>> sums_, tiled_sums_;
    std::vector<std::uint8_t> sides_;  // a bit for each way round that the vertex's triangles lie in the map
};

bool is_zero(const Float4& tangent) {
    return tangent[0] == 0 && tangent[1] == 0 && tangent[2] == 0;
}

}  // namespace

std::vector<Float4> shading_tangents(const Mesh& mesh, std::span<const MaterialUse> materials) {
    std::vector<Float4> tangents = mesh.tangents;
    if (mesh.normals.empty()) return tangents;
    for (const int uv_set : {0, 1}) {
        const auto needs_them = [&](const Triangle& triangle) {
            const auto& map = materials[triangle.material].tangent_map;
            return map && map->uv_set == uv_set &&
                   (mesh.tangents.empty() || is_zero(mesh.tangents[triangle.corners[0]]));
        };
        if (mesh.uv_sets[uv_set].empty() || std::ranges::none_of(mesh.triangles, needs_them)) continue;
        TangentSums sums(mesh, uv_set);
        for (const Triangle& triangle : mesh.triangles) {
            if (needs_them(triangle)) sums.add(triangle, *materials[triangle.material].tangent_map);
        }
        tangents.resize(mesh.positions.size());
        for (std::size_t vertex = 0; vertex < tangents.size(); ++vertex) {
            if (is_zero(tangents[vertex])) tangents[vertex] = sums.tangent(vertex);
        }
    }
    return tangents;
}

}  // namespace equilux
