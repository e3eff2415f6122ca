#include "engine/live/picking.hpp"

#include <algorithm>
#include <map>

namespace equilux {

namespace {

/// The slab test.
bool meets_box(const ViewRay& ray, const Bounds& box, double furthest) {
    double enter = 0, leave = furthest;
    for (double Vec3::* axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
        const double low = box.low.*axis - ray.origin.*axis, high = box.high.*axis - ray.origin.*axis;
        const double step = ray.direction.*axis;
        if (step == 0 && (low > 0 || high < 0)) return false;
        if (step == 0) continue;
        enter = std::max(enter, std::min(low / step, high / step));
        leave = std::min(leave, std::max(low / step, high / step));
    }
    return enter <= leave;
}

/// Möller and Trumbore (1997). Infinite for a miss.
double triangle_depth(const ViewRay& ray, Vec3 a, Vec3 b, Vec3 c, bool double_sided) {
    const Vec3 first = b - a, second = c - a, offset = ray.origin - a;
    const Vec3 across = cross(ray.direction, second), up = cross(offset, first);
    const double determinant = dot(first, across);
    if (determinant == 0 || (determinant < 0 && !double_sided)) return Bounds::infinity;
    const double u = dot(offset, across) / determinant, v = dot(ray.direction, up) / determinant;
    return u >= 0 && v >= 0 && u + v <= 1 ? dot(second, up) / determinant : Bounds::infinity;
}

class Picker {
public:
    Picker(const Scene& scene, PicturePoint point) : scene_(scene), ray_(ray_through(scene.camera, point)) {}

    std::optional<Pick> run() {
        for (std::size_t index = 0; index < scene_.spheres.size(); ++index) try_sphere(index);
        for (std::size_t index = 0; index < scene_.models.size(); ++index) {
            for (const Instance& instance : scene_.models[index].model->instances)
                try_instance(index, instance);
        }
        return nearest_.depth < Bounds::infinity ? std::optional(nearest_) : std::nullopt;
    }

private:
    bool is_nearest(double depth) const {
        const double far_plane = scene_.camera.clipping.far_plane;
        return depth > scene_.camera.nearest_depth() && depth < nearest_.depth &&
               (far_plane == 0 || depth < far_plane);
    }

    void try_sphere(std::size_t index) {
        const Sphere& sphere = scene_.spheres[index];
        const double stretch = dot(ray_.direction, ray_.direction);
        const double along = dot(sphere.centre - ray_.origin, ray_.direction) / stretch;
        const Vec3 miss = sphere.centre - ray_.origin - ray_.direction * along;
        const double squared = (sphere.radius * sphere.radius - dot(miss, miss)) / stretch;
        if (squared < 0) return;
        for (const double depth : {along - std::sqrt(squared), along + std::sqrt(squared)}) {
            if (is_nearest(depth)) nearest_ = {{Item::Kind::Sphere, index}, {}, depth};
        }
    }

    void try_instance(std::size_t index, const Instance& instance) {
        const PlacedModel& placed = scene_.models[index];
        const Mesh& mesh = placed.model->meshes[instance.mesh];
        const Transform inverse = (placed.placement.transform() * instance.transform).inverse();
        const ViewRay ray{inverse.point(ray_.origin), inverse.direction(ray_.direction)};
        Bounds& box = boxes_[&mesh];
        if (box.empty()) {
            for (const Float3& position : mesh.positions) box.include(to_vec3(position));
        }
        if (!meets_box(ray, box, nearest_.depth)) return;
        auto node = static_cast<std::size_t>(instance.node);
        if (placed.model->first_part > 0) node = placed.model->nodes[node].parent;
        for (std::size_t number = 0; number < mesh.triangles.size(); ++number) {
            const Triangle& triangle = mesh.triangles[number];
            const MeshMaterial& material =
                placed.material ? *placed.material : placed.model->materials[triangle.material];
            const auto corner = [&](int i) { return to_vec3(mesh.positions[triangle.corners[i]]); };
            const bool is_backed = !mesh.back_to_back.empty() && mesh.back_to_back[number] != 0;
            const double depth =
                triangle_depth(ray, corner(0), corner(1), corner(2), material.double_sided && !is_backed);
            if (!is_nearest(depth) || !material.camera_visible) continue;
            nearest_ = {{Item::Kind::Node, index, node},
                        Item{Item::Kind::Material, index, placed.material ? 0 : triangle.material},
                        depth};
        }
    }

    const Scene& scene_;
    ViewRay ray_;
    std::map<const Mesh*, Bounds> boxes_;
    Pick nearest_{.depth = Bounds::infinity};
};

}  // namespace

std::optional<Pick> pick(const Scene& scene, PicturePoint point) {
    return Picker(scene, point).run();
}

}  // namespace equilux
