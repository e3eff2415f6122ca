#include "engine/pack/dicing.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace equilux {

namespace {

constexpr std::uint32_t whole_edge = UINT32_MAX;
// Of the square of the longest edge that is allowed: the mean area of the triangles that halving leaves.
constexpr double typical_area = 0.15;
constexpr double most_overshoot = 1.25;

template <std::size_t Size>
void add_mean(std::vector<std::array<float, Size>>& values, std::uint32_t a, std::uint32_t b) {
    if (values.empty()) return;
    std::array<float, Size> mean{};
    for (std::size_t i = 0; i < Size; ++i) mean[i] = (values[a][i] + values[b][i]) / 2;
    values.push_back(mean);
}

double allowed_at(const Dicing& dicing, Vec3 point) {
    const double distance = length(point - dicing.eye);
    const bool is_in_view = dot(point - dicing.eye, dicing.forward) >= dicing.least_cosine * distance;
    return (dicing.length + dicing.angle * distance) * (is_in_view ? 1 : dicing.outside_scale);
}

/// With no limit. The estimate gets better as the triangles shrink.
double wanted_triangles(const Mesh& mesh, const Dicing& dicing, const Transform& place) {
    const auto placed = [&](std::uint32_t vertex) { return place.point(to_vec3(mesh.positions[vertex])); };
    double count = 0;
    for (const auto& [corners, material] : mesh.triangles) {
        const Vec3 a = placed(corners[0]), b = placed(corners[1]), c = placed(corners[2]);
        const double allowed = allowed_at(dicing, (a + b + c) * (1.0 / 3));
        count += length(cross(b - a, c - a)) / (2 * typical_area * allowed * allowed + 1e-300);
    }
    return count;
}

class Dicer {
public:
    Dicer(const Mesh& source, const Dicing& dicing, const Transform& place, double limit)
        : mesh(source), dicing_(dicing), place_(place), limit_(limit) {
        mesh.influences.clear();
        mesh.morph_targets.clear();
        mesh.back_to_back.clear();
    }

    /// Returns whether any edge was halved.
    bool halve() {
        slack_ = std::sqrt(std::max(1.0, wanted_triangles(mesh, dicing_, place_) / limit_));
        std::size_t count = mesh.triangles.size();
        for (const auto& [corners, material] : mesh.triangles) {
            for (int i = 0; i < 3; ++i) count += is_long(corners[i], corners[(i + 1) % 3]) ? 1 : 0;
        }
        // Slivers have little area, and outrun the estimate.
        if (count == mesh.triangles.size() || static_cast<double>(count) > most_overshoot * limit_)
            return false;
        middles_.clear();
        std::vector<Triangle> triangles;
        triangles.reserve(count);
        for (const Triangle& triangle : mesh.triangles) split(triangle, triangles);
        mesh.triangles = std::move(triangles);
        return true;
    }

    Mesh mesh;

private:
    bool is_long(std::uint32_t a, std::uint32_t b) const {
        const Vec3 start = place_.point(to_vec3(mesh.positions[a])),
                   end = place_.point(to_vec3(mesh.positions[b]));
        return length(end - start) > slack_ * allowed_at(dicing_, (start + end) * 0.5);
    }

    std::uint32_t middle_of(std::uint32_t a, std::uint32_t b) {
        if (!is_long(a, b)) return whole_edge;
        const auto [entry, is_new] =
            middles_.try_emplace(std::uint64_t{std::min(a, b)} << 32 | std::max(a, b), mesh.positions.size());
        if (!is_new) return entry->second;
        add_mean(mesh.positions, a, b);
        add_mean(mesh.normals, a, b);
        add_mean(mesh.tangents, a, b);
        add_mean(mesh.colours, a, b);
        for (std::vector<Float2>& set : mesh.uv_sets) add_mean(set, a, b);
        for (Attribute& attribute : mesh.attributes) add_mean(attribute.values, a, b);
        for (MeshKey& key : mesh.keys) {
            add_mean(key.positions, a, b);
            add_mean(key.normals, a, b);
        }
        return entry->second;
    }

    void split(Triangle triangle, std::vector<Triangle>& parts) {
        auto& [a, b, c] = triangle.corners;
        std::array middles{middle_of(a, b), middle_of(b, c), middle_of(c, a)};
        const auto halved = 3 - std::ranges::count(middles, whole_edge);
        const auto add = [&](std::uint32_t i, std::uint32_t j, std::uint32_t k) {
            parts.push_back({{i, j, k}, triangle.material});
        };
        if (halved == 0) return add(a, b, c);
        // Turned so that the first edge is halved, and any whole ones come last.
        while (halved < 3 && (middles[0] == whole_edge || middles[2] != whole_edge)) {
            std::ranges::rotate(triangle.corners, triangle.corners.begin() + 1);
            std::ranges::rotate(middles, middles.begin() + 1);
        }
        const auto [ab, bc, ca] = middles;
        if (halved == 3) add(ca, bc, c);
        if (halved == 3) add(ab, bc, ca);
        if (halved == 2) add(ab, bc, c);
        add(a, ab, halved == 3 ? ca : c);
        add(ab, b, halved == 1 ? c : bc);
    }

    const Dicing& dicing_;
    const Transform& place_;
    double limit_, slack_ = 1;
    std::unordered_map<std::uint64_t, std::uint32_t> middles_;
};

}  // namespace

double expected_triangles(const Mesh& mesh, const Dicing& dicing, const Transform& place) {
    const auto own = static_cast<double>(mesh.triangles.size());
    if (dicing.levels < 1) return own;
    return std::max(own, std::min({diced_triangle_limit, std::ldexp(own, 2 * dicing.levels),
                                   wanted_triangles(mesh, dicing, place)}));
}

Mesh diced(const Mesh& mesh, const Dicing& dicing, const Transform& place, double limit) {
    Dicer dicer(mesh, dicing, place, limit);
    for (int level = 0; level < dicing.levels && dicer.halve(); ++level) {
    }
    for (Float3& normal : dicer.mesh.normals) {
        if (normal != Float3{}) normal = to_float3(unit(to_vec3(normal)));
    }
    return std::move(dicer.mesh);
}

}  // namespace equilux
