#include "engine/options/lamp_warning.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/pack/materials.hpp"

namespace equilux {

namespace {

bool is_curved(const Mesh& mesh, const Triangle& triangle) {
    if (mesh.normals.empty()) return false;
    const auto normal = [&](int corner) { return to_vec3(mesh.normals[triangle.corners[corner]]); };
    return std::max(length(normal(1) - normal(0)), length(normal(2) - normal(0))) > 0.02;
}

bool refracts(const MeshMaterial& material) {
    return material.solid && is_clear(material);
}

/// The material of the first that the model has, or null.
const MeshMaterial* curved_glass(const PlacedModel& placed) {
    if (placed.material ? !refracts(*placed.material)
                        : std::ranges::none_of(placed.model->materials, refracts))
        return nullptr;
    for (const Mesh& mesh : placed.model->meshes) {
        for (const Triangle& triangle : mesh.triangles) {
            const MeshMaterial& material =
                placed.material ? *placed.material : placed.model->materials[triangle.material];
            if (refracts(material) && is_curved(mesh, triangle)) return &material;
        }
    }
    return nullptr;
}

}  // namespace

std::optional<std::string> lamp_warning(const Scene& scene) {
    const auto all_sized = [](const auto& lamps) { return std::ranges::all_of(lamps, &SceneLamp::has_size); };
    if (all_sized(scene.lamps) && std::ranges::all_of(scene.models, [&](const PlacedModel& each) {
            return all_sized(each.model->lights);
        }))
        return std::nullopt;
    const auto warning = [](const std::string& glass) {
        return fmt::format(
            "a lamp with no size shines straight through the curved glass of {}, and makes no caustics; for "
            "those, use a lamp with a radius or a sun with an angle",
            glass);
    };
    for (const PlacedModel& placed : scene.models) {
        if (const MeshMaterial* glass = curved_glass(placed))
            return warning(
                "'" + (glass->name.empty() ? placed.model->path.filename().string() : glass->name) + "'");
    }
    for (const Sphere& sphere : scene.spheres) {
        if (sphere.surface && refracts(sphere.surface->materials[0])) return warning("a sphere");
    }
    return std::nullopt;
}

}  // namespace equilux
