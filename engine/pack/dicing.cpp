#include "engine/pack/dicing.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace equilux {

namespace {

constexpr std::uint32_t whole_edge = UINT32_MAX;
// Of the square of the longest edge that is allowed: the mean area of the triangles that halving leaves.
constexpr double typical_area = 0.15;

template <std::size_t Size>
void add_mean(std::vector<std::array<float, Size>>& values, std::uint32_t a, std::uint32_t b) {
    if (values.empty()) return;
    std::array<float, Size> mean{};
    for (std::size_t i = 0; i < Size; ++i) mean[i] = (values[a][i] + values[b][i]) / 2;
    values.push_back(mean);
}

class Dicer {
public:
    Dicer(const Mesh& source, const Dicing& dicing, const Transform& place)
        : mesh(source), dicing_(dicing), place_(place) {
        mesh.influences.clear();
        mesh.morph_targets.clear();
        mesh.back_to_back.clear();
    }

    /// Returns whether any edge was halved.
    bool halve() {
        relax();
        middles_.clear();
        std::vector<Triangle> triangles;
        for (const Triangle& triangle : mesh.triangles) split(triangle, triangles);
        mesh.triangles = std::move(triangles);
        return !middles_.empty();
    }

    Mesh mesh;

private:
    Vec3 placed(std::uint32_t vertex) const { return place_.point(to_vec3(mesh.positions[vertex])); }
    double allowed_at(Vec3 point) const {
        const double distance = length(point - dicing_.eye);
        const bool is_in_view = dot(point - dicing_.eye, dicing_.forward) >= dicing_.least_cosine * distance;
        return (dicing_.length + dicing_.angle * distance) * (is_in_view ? 1 : dicing_.outside_scale);
    }

    /// The estimate of what is to come gets better as the triangles shrink.
    void relax() {
        double count = 0;
        for (const auto& [corners, material] : mesh.triangles) {
            const Vec3 a = placed(corners[0]), b = placed(corners[1]), c = placed(corners[2]);
            const double allowed = allowed_at((a + b + c) * (1.0 / 3));
            count += length(cross(b - a, c - a)) / (2 * typical_area * allowed * allowed + 1e-300);
        }
        slack_ = std::sqrt(std::max(1.0, count / diced_triangle_limit));
    }

    std::uint32_t middle_of(std::uint32_t a, std::uint32_t b) {
        const Vec3 start = placed(a), end = placed(b);
        if (!(length(end - start) > slack_ * allowed_at((start + end) * 0.5))) return whole_edge;
        const auto [entry, is_new] =
            middles_.try_emplace(std::uint64_t{std::min(a, b)} << 32 | std::max(a, b), mesh.positions.size());
        if (!is_new) return entry->second;
        add_mean(mesh.positions, a, b);
        add_mean(mesh.normals, a, b);
        add_mean(mesh.tangents, a, b);
        add_mean(mesh.colours, a, b);
        for (std::vector<Float2>& set : mesh.uv_sets) add_mean(set, a, b);
        for (Attribute& attribute : mesh.attributes) add_mean(attribute.values, a, b);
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
    double slack_ = 1;
    std::unordered_map<std::uint64_t, std::uint32_t> middles_;
};

}  // namespace

Mesh diced(const Mesh& mesh, const Dicing& dicing, const Transform& place) {
    Dicer dicer(mesh, dicing, place);
    // Slivers have little area, and could outrun the estimate.
    const auto has_room = [&] {
        return static_cast<double>(dicer.mesh.triangles.size()) < diced_triangle_limit;
    };
    for (int level = 0; level < dicing.levels && has_room() && dicer.halve(); ++level) {
    }
    for (Float3& normal : dicer.mesh.normals) {
        if (normal != Float3{}) normal = to_float3(unit(to_vec3(normal)));
    }
    return std::move(dicer.mesh);
}

}  // namespace equilux
