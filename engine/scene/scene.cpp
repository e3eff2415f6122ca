#include "engine/scene/scene.hpp"

#include <algorithm>
#include <set>

namespace equilux {

namespace {

bool shines(const SceneLamp& lamp) {
    return !lamp.intensity.is_black();
}

bool has_light(const PlacedModel& placed) {
    const Model& model = *placed.model;
    if (std::ranges::any_of(model.lights, shines)) return true;
    if (placed.material) return !placed.material->emission.is_black();
    const auto glows = [&](const Triangle& triangle) {
        return !model.materials[triangle.material].emission.is_black();
    };
    return std::ranges::any_of(model.meshes,
                               [&](const Mesh& mesh) { return std::ranges::any_of(mesh.triangles, glows); });
}

}  // namespace

bool has_sphere_surfaces(const Scene& scene) {
    return std::ranges::any_of(scene.spheres, [](const Sphere& sphere) { return sphere.surface != nullptr; });
}

bool has_light(const Scene& scene) {
    return !scene.environment.colour.is_black() || std::ranges::any_of(scene.lamps, shines) ||
           std::ranges::any_of(scene.spheres,
                               [](const Sphere& sphere) { return !sphere.emission().is_black(); }) ||
           std::ranges::any_of(scene.models, [](const PlacedModel& placed) { return has_light(placed); });
}

std::vector<std::filesystem::path> source_files(const Scene& scene) {
    std::set<std::filesystem::path> files;
    for (const PlacedModel& placed : scene.models) {
        if (!files.insert(placed.model->path).second) continue;
        files.insert(placed.model->referenced_files.begin(), placed.model->referenced_files.end());
    }
    for (const Sphere& sphere : scene.spheres) {
        if (sphere.surface)
            files.insert(sphere.surface->referenced_files.begin(), sphere.surface->referenced_files.end());
    }
    // After the models, since a .blend may be both.
    if (scene.environment.map) files.insert(scene.environment.map->path);
    files.erase(std::filesystem::path());
    return {files.begin(), files.end()};
}

}  // namespace equilux
