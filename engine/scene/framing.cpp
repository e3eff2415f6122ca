#include "engine/scene/framing.hpp"

#include <algorithm>

namespace equilux {

namespace {

/// Calls `visit` with each placed triangle's corners. Does nothing if that would take long.
template <typename Visit>
void for_each_triangle(const Scene& scene, Visit visit) {
    constexpr std::size_t most_triangles = 5'000'000;
    std::size_t count = 0;
    for (const PlacedModel& placed : scene.models) {
        for (const Instance& instance : placed.model->instances)
            count += placed.model->meshes[instance.mesh].triangles.size();
    }
    if (count > most_triangles) return;
    for (const PlacedModel& placed : scene.models) {
        for (const Instance& instance : placed.model->instances) {
            const Mesh& mesh = placed.model->meshes[instance.mesh];
            const Transform transform = placed.placement.transform() * instance.transform;
            for (const Triangle& triangle : mesh.triangles) {
                const auto at = [&](int i) {
                    return transform.point(to_vec3(mesh.positions[triangle.corners[i]]));
                };
                visit(at(0), at(1), at(2));
            }
        }
    }
}

/// If walls close exactly three sides of the box, the direction out of the fourth: a room or a cupboard shows
/// nothing from any other.
std::optional<Vec3> open_side(const Scene& scene, const Bounds& bounds) {
    constexpr std::array<Vec3, 4> sides{{{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}};
    const Vec3 size = bounds.high - bounds.low;
    if (size.x * size.y * size.z == 0) return std::nullopt;
    std::array<double, 4> covered{};
    for_each_triangle(scene, [&](Vec3 a, Vec3 b, Vec3 c) {
        for (std::size_t i = 0; i < sides.size(); ++i) {
            const double depth = std::abs(dot(size, sides[i]));
            const double inmost = std::min({dot(a, sides[i]), dot(b, sides[i]), dot(c, sides[i])});
            if (inmost - dot(bounds.centre(), sides[i]) < 0.45 * depth) continue;
            covered[i] +=
                std::abs(dot(cross(b - a, c - a), sides[i])) / 2 * depth / (size.x * size.y * size.z);
        }
    });
    if (std::ranges::count_if(covered, [](double part) { return part > 0.8; }) != 3) return std::nullopt;
    return sides[std::ranges::min_element(covered) - covered.begin()];
}

}  // namespace

void Bounds::include(Vec3 point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
}

void Bounds::include(const Mesh& mesh, const Triangle& triangle) {
    for (const std::uint32_t corner : triangle.corners) {
        const Vec3 point = to_vec3(mesh.positions[corner]);
        if (mesh.radii.empty()) {
            include(point);
        } else {
            for (const double side : {-mesh.radii[corner], mesh.radii[corner]})
                include(point + Vec3{side, side, side});
        }
    }
}

std::array<Vec3, 8> Bounds::corners() const {
    std::array<Vec3, 8> all;
    for (unsigned i = 0; i < all.size(); ++i) {
        all[i] = {(i & 1U) != 0 ? high.x : low.x, (i & 2U) != 0 ? high.y : low.y,
                  (i & 4U) != 0 ? high.z : low.z};
    }
    return all;
}

bool Bounds::is_in_range(const Transform& placement) const {
    return std::ranges::all_of(corners(), [&](Vec3 corner) {
        const auto [x, y, z] = placement.point(corner);
        return std::abs(x) <= largest_magnitude && std::abs(y) <= largest_magnitude &&
               std::abs(z) <= largest_magnitude;
    });
}

Bounds mesh_bounds(const Mesh& mesh) {
    Bounds box;
    for (const Triangle& triangle : mesh.triangles) box.include(mesh, triangle);
    return box;
}

Bounds model_bounds(const Model& model, const Transform& placement) {
    // Moving each mesh's box, not its vertices, keeps a forest of instances cheap.
    std::vector<Bounds> boxes;
    for (const Mesh& mesh : model.meshes) boxes.push_back(mesh_bounds(mesh));
    Bounds all;
    for (const Instance& instance : model.instances) {
        const Transform transform = placement * instance.transform;
        for (const Vec3 corner : boxes[instance.mesh].corners()) all.include(transform.point(corner));
    }
    return all;
}

Camera frame_models(const Scene& scene, double aspect) {
    Bounds bounds;
    for (const PlacedModel& placed : scene.models) {
        const Bounds box = model_bounds(*placed.model, placed.placement.transform());
        bounds.include(box.low);
        bounds.include(box.high);
    }
    Camera camera{.target = bounds.centre(), .field_of_view = 35, .ray_start = 0};
    const Vec3 backward = open_side(scene, bounds).value_or(unit({0.45, 0.35, 1}));
    const Vec3 right = unit(cross(camera.up, backward));
    const Vec3 above = cross(backward, right);
    constexpr double filled = 0.95;
    const double half_height = filled * camera.view_height() / 2;
    double distance = 0;
    for (const Vec3 corner : bounds.corners()) {
        const Vec3 offset = corner - camera.target;
        const double reach = std::max(std::abs(dot(offset, right)) / aspect, std::abs(dot(offset, above)));
        distance = std::max(distance, dot(offset, backward) + reach / half_height);
    }
    camera.eye = camera.target + backward * (distance > 0 ? distance : 1);
    // Beyond the limit, a saved scene would not read back.
    for (double* coordinate : {&camera.eye.x, &camera.eye.y, &camera.eye.z})
        *coordinate = std::clamp(*coordinate, -largest_magnitude, largest_magnitude);
    return camera;
}

}  // namespace equilux
