#include "engine/live/picking.hpp"

#include <algorithm>
#include <map>

#include "engine/scene/shader_graph.hpp"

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

/// Where the ray enters and leaves. Infinite for a miss.
std::array<double, 2> ball_depths(const ViewRay& ray, Vec3 centre, double radius) {
    const double stretch = dot(ray.direction, ray.direction);
    const double along = dot(centre - ray.origin, ray.direction) / stretch;
    const Vec3 miss = centre - ray.origin - ray.direction * along;
    const double squared = (radius * radius - dot(miss, miss)) / stretch;
    if (squared < 0) return {Bounds::infinity, Bounds::infinity};
    return {along - std::sqrt(squared), along + std::sqrt(squared)};
}

/// A curve's segment is taken as straight, and met in its ball that is nearest to the ray. A point is a
/// segment of no length.
double segment_depth(const ViewRay& ray, const Mesh& mesh, const Triangle& segment) {
    const std::uint32_t first = segment.corners[0], last = segment.corners[1];
    const Vec3 start = to_vec3(mesh.positions[first]), way = to_vec3(mesh.positions[last]) - start;
    const Vec3 across = cross(way, ray.direction);
    const double part =
        across == Vec3{}
            ? 0
            : std::clamp(dot(cross(ray.origin - start, ray.direction), across) / dot(across, across), 0.0,
                         1.0);
    return ball_depths(ray, start + way * part, std::lerp(mesh.radii[first], mesh.radii[last], part))[0];
}

class Picker {
public:
    enum class Sought { Surfaces, Media };

    Picker(const Scene& scene, PicturePoint point, Sought sought)
        : scene_(scene), ray_(ray_through(scene.camera, point)), sought_(sought) {}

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

    bool is_sought(const MeshMaterial& material) const {
        return (material.has_no_surface() && material.has_medium()) == (sought_ == Sought::Media);
    }

    void try_sphere(std::size_t index) {
        const Sphere& sphere = scene_.spheres[index];
        if (sphere.surface && !is_sought(sphere.surface->materials[0])) return;
        for (const double depth : ball_depths(ray_, sphere.centre, sphere.radius)) {
            if (is_nearest(depth)) nearest_ = {{Item::Kind::Sphere, index}, {}, depth};
        }
    }

    void try_instance(std::size_t index, const Instance& instance) {
        const PlacedModel& placed = scene_.models[index];
        const Mesh& mesh = placed.model->meshes[instance.mesh];
        const Transform inverse = (placed.placement.transform() * instance.transform).inverse();
        const ViewRay ray{inverse.point(ray_.origin), inverse.direction(ray_.direction)};
        Bounds& box = boxes_[&mesh];
        if (box.empty()) box = mesh_bounds(mesh);
        if (!meets_box(ray, box, nearest_.depth)) return;
        auto node = static_cast<std::size_t>(instance.node);
        if (placed.model->first_part > 0) node = placed.model->nodes[node].parent;
        for (std::size_t number = 0; number < mesh.triangles.size(); ++number) {
            const Triangle& triangle = mesh.triangles[number];
            const MeshMaterial& material =
                placed.material ? *placed.material : placed.model->materials[triangle.material];
            if (!is_sought(material)) continue;
            const auto corner = [&](int i) { return to_vec3(mesh.positions[triangle.corners[i]]); };
            const bool is_backed = !mesh.back_to_back.empty() && mesh.back_to_back[number] != 0;
            const double depth = mesh.shape != MeshShape::Triangles
                                     ? segment_depth(ray, mesh, triangle)
                                     : triangle_depth(ray, corner(0), corner(1), corner(2),
                                                      material.double_sided && !is_backed);
            if (!is_nearest(depth) || !material.camera_visible) continue;
            nearest_ = {{Item::Kind::Node, index, node},
                        Item{Item::Kind::Material, index, placed.material ? 0 : triangle.material},
                        depth};
        }
    }

    const Scene& scene_;
    ViewRay ray_;
    Sought sought_;
    std::map<const Mesh*, Bounds> boxes_;
    Pick nearest_{.depth = Bounds::infinity};
};

}  // namespace

std::optional<Pick> pick(const Scene& scene, PicturePoint point) {
    const std::optional<Pick> surface = Picker(scene, point, Picker::Sought::Surfaces).run();
    return surface ? surface : Picker(scene, point, Picker::Sought::Media).run();
}

}  // namespace equilux
