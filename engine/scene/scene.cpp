#include "engine/scene/scene.hpp"

#include <algorithm>
#include <set>

#include "engine/scene/shader_graph.hpp"
#include "engine/scene/tile_files.hpp"

namespace equilux {

namespace {

bool may_shine(const ShaderGraph* graph) {
    return graph == nullptr || !graph->emission_program.rows.empty();
}

bool shines(const SceneLamp& lamp) {
    return !lamp.intensity.is_black() && may_shine(lamp.graph.get());
}

bool has_light(const PlacedModel& placed) {
    const Model& model = *placed.model;
    if (std::ranges::any_of(model.lights, shines)) return true;
    if (placed.material) return placed.material->glows();
    const auto glows = [&](const Triangle& triangle) { return model.materials[triangle.material].glows(); };
    return std::ranges::any_of(model.meshes,
                               [&](const Mesh& mesh) { return std::ranges::any_of(mesh.triangles, glows); });
}

}  // namespace

bool has_sphere_surfaces(const Scene& scene) {
    return std::ranges::any_of(scene.spheres, [](const Sphere& sphere) { return sphere.surface != nullptr; });
}

bool any_material(const Scene& scene, bool (*test)(const MeshMaterial&)) {
    const auto in_model = [&](const PlacedModel& placed) {
        return placed.material ? test(*placed.material) : std::ranges::any_of(placed.model->materials, test);
    };
    const auto on_sphere = [&](const Sphere& sphere) {
        return sphere.surface && test(sphere.surface->materials[0]);
    };
    return (scene.atmosphere && test(*scene.atmosphere)) || std::ranges::any_of(scene.models, in_model) ||
           std::ranges::any_of(scene.spheres, on_sphere);
}

bool has_light(const Scene& scene) {
    return any_material(scene, [](const MeshMaterial& material) { return material.medium_glows(); }) ||
           (!scene.environment.colour.is_black() && may_shine(scene.environment.graph.get())) ||
           std::ranges::any_of(scene.lamps, shines) || std::ranges::any_of(scene.spheres, &Sphere::glows) ||
           std::ranges::any_of(scene.models, [](const PlacedModel& placed) { return has_light(placed); });
}

std::vector<const ShaderGraph*> graphs_of(const Scene& scene) {
    std::vector<const ShaderGraph*> graphs;
    std::set<const void*> seen{nullptr};
    const auto add = [&](const auto& owner) {
        if (seen.insert(owner.graph.get()).second) graphs.push_back(owner.graph.get());
    };
    add(scene.environment);
    if (scene.atmosphere) add(*scene.atmosphere);
    std::ranges::for_each(scene.environment.suns, add);
    std::ranges::for_each(scene.lamps, add);
    for (const PlacedModel& placed : scene.models) {
        if (placed.material) add(*placed.material);
        if (!seen.insert(placed.model.get()).second) continue;
        std::ranges::for_each(placed.model->materials, add);
        std::ranges::for_each(placed.model->lights, add);
    }
    for (const Sphere& sphere : scene.spheres) {
        if (sphere.surface) add(sphere.surface->materials[0]);
    }
    return graphs;
}

std::vector<std::filesystem::path> source_files(const Scene& scene) {
    std::set<std::filesystem::path> files;
    for (const ShaderGraph* graph : graphs_of(scene)) files.insert(graph->files.begin(), graph->files.end());
    if (scene.environment.map) files.insert(scene.environment.map->path);
    std::set<std::filesystem::path> models;  // apart, since a .blend may be the world's file too
    for (const PlacedModel& placed : scene.models) {
        if (!models.insert(placed.model->path).second) continue;
        files.insert(placed.model->path);
        files.insert(placed.model->referenced_files.begin(), placed.model->referenced_files.end());
    }
    for (const Sphere& sphere : scene.spheres) {
        if (sphere.surface)
            files.insert(sphere.surface->referenced_files.begin(), sphere.surface->referenced_files.end());
    }
    files.erase(std::filesystem::path());
    for (const std::filesystem::path& name : std::vector(files.begin(), files.end())) {
        for (const auto& [udim, tile] : tile_files(name)) {
            files.erase(name);
            files.insert(tile);
        }
    }
    return {files.begin(), files.end()};
}

}  // namespace equilux
