#include "engine/scene/ground.hpp"

#include "engine/scene/framing.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux {

namespace {

std::shared_ptr<const Model> make_square() {
    Model model;
    model.meshes.push_back({.triangles{{{0, 1, 2}}, {{0, 2, 3}}},
                            .positions{{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}},
                            .name = "ground"});
    MeshMaterial& material = model.materials.emplace_back();
    material.colour = {0.6F, 0.6F, 0.6F};
    material.roughness = 0.25F;
    material.double_sided = false;
    material.shadow_catcher = true;
    material.name = "ground";
    model.instances.emplace_back();
    flatten(model);
    return std::make_shared<const Model>(std::move(model));
}

void include_vertices(const Mesh& mesh, const Transform& place, Bounds& bounds) {
    const auto reach_along = [&](double Vec3::* axis) {
        return length({place.x.*axis, place.y.*axis, place.z.*axis});
    };
    const Vec3 unit_reach{reach_along(&Vec3::x), reach_along(&Vec3::y), reach_along(&Vec3::z)};
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
        const Vec3 point = place.point(to_vec3(mesh.positions[i]));
        bounds.include(point);
        if (mesh.radii.empty()) continue;
        for (const double side : {-mesh.radii[i], mesh.radii[i]}) bounds.include(point + unit_reach * side);
    }
}

}  // namespace

Ground ground_under(const Scene& scene) {
    Bounds bounds;
    // Every vertex counts: the corners of a turned box would leave the model hanging in the air.
    for (const PlacedModel& placed : scene.models) {
        for (const Instance& instance : placed.model->instances) {
            const Transform place = placed.placement.transform() * instance.transform;
            include_vertices(placed.model->meshes[instance.mesh], place, bounds);
        }
    }
    for (const Sphere& sphere : scene.spheres) {
        if (!scene.models.empty() || sphere.glows()) continue;
        for (const double side : {-1, 1})
            bounds.include(sphere.centre + Vec3{1, 1, 1} * (side * sphere.radius));
    }
    if (bounds.empty()) return {};
    const double size = length(bounds.high - bounds.low);
    // A little lower, so that it is not coincident with a flat underside.
    return {{bounds.centre().x, bounds.low.y - 1e-4 * size, bounds.centre().z},
            std::clamp(30 * size, smallest_magnitude, largest_magnitude)};
}

PlacedModel ground_model(const Ground& ground) {
    static const std::shared_ptr<const Model> square = make_square();
    return {square,
            {.scale{ground.half_width, ground.half_width, ground.half_width}, .position = ground.centre}};
}

}  // namespace equilux
