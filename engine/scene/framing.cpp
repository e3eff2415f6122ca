#include "engine/scene/framing.hpp"

#include <algorithm>

namespace equilux {

void Bounds::include(Vec3 point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
}

std::array<Vec3, 8> Bounds::corners() const {
    std::array<Vec3, 8> all;
    for (unsigned i = 0; i < all.size(); ++i) {
        all[i] = {(i & 1U) != 0 ? high.x : low.x, (i & 2U) != 0 ? high.y : low.y,
                  (i & 4U) != 0 ? high.z : low.z};
    }
    return all;
}

Bounds model_bounds(const Model& model, const Transform& placement) {
    // Moving each mesh's box, not its vertices, keeps a forest of instances cheap.
    std::vector<Bounds> boxes;
    for (const Mesh& mesh : model.meshes) {
        Bounds& box = boxes.emplace_back();
        for (const Triangle& triangle : mesh.triangles) {
            for (const std::uint32_t corner : triangle.corners) box.include(to_vec3(mesh.positions[corner]));
        }
    }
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
    const Vec3 backward = unit({0.45, 0.35, 1});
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
    return camera;
}

}  // namespace equilux
