#include "engine/diagnostics/scene_summary.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "engine/scene/framing.hpp"
#include "engine/scene/material_parameters.hpp"
#include "engine/scene/shader_graph.hpp"
#include "engine/session/footprint.hpp"
#include "engine/session/job.hpp"

namespace equilux {

namespace {

using Lines = std::vector<std::string>;

std::string text_of(Vec3 point) {
    // Adding 0 turns -0 into 0.
    return fmt::format("{:g},{:g},{:g}", point.x + 0.0, point.y + 0.0, point.z + 0.0);
}

std::string text_of(Rgb colour) {
    return fmt::format("{:.3g},{:.3g},{:.3g}", colour.r, colour.g, colour.b);
}

std::string mebibytes(std::uint64_t bytes) {
    return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1U << 20U));
}

/// Names come from a file, and may hold line ends or terminal codes.
std::string named(std::size_t number, std::string name) {
    std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
    return name.empty() ? std::to_string(number) : fmt::format("{} '{}'", number, name);
}

std::string describe(const Camera& camera) {
    return fmt::format("at {}, towards {}, {}", text_of(camera.eye), text_of(camera.target),
                       camera.projection == Projection::Orthographic
                           ? fmt::format("orthographic, {:g} high", camera.orthographic_height)
                           : fmt::format("{:.3g} degrees high", camera.field_of_view));
}

std::string describe(const SceneLamp& light, const Transform& placement) {
    if (light.kind == LampKind::Sun) {
        return fmt::format("directional, along {}, irradiance {}",
                           text_of(unit(placement.direction(light.direction))), text_of(light.intensity));
    }
    return fmt::format("{}, at {}, intensity {}", lamp_kind_names.at(static_cast<std::size_t>(light.kind)),
                       text_of(placement.point(light.position)), text_of(light.intensity));
}

/// Its colour, and whatever else is not at its default.
std::string describe(const MeshMaterial& material) {
    if (material.graph) return "a shader graph";
    std::string text = "colour " + text_of(material.colour);
    for (const MaterialParameter& parameter : material_parameters()) {
        if (parameter.name == "colour" || parameter.is_default(material)) continue;
        const std::vector<float> values = parameter.get(material);
        text += fmt::format(", {} {}", parameter.name,
                            !parameter.words().empty()
                                ? std::string(parameter.words().at(static_cast<std::size_t>(values[0])))
                            : values.size() == 3 ? text_of(Rgb{values[0], values[1], values[2]})
                                                 : fmt::format("{:.3g}", values[0]));
    }
    for (const MaterialMap& map : material_maps()) {
        if (material.*map.member) text += fmt::format(", {} map", map.name);
    }
    return text;
}

std::string describe(const VoxelGrid& grid) {
    return fmt::format("{} voxels ({})", grid.bricks.size() * VoxelGrid::brick_voxels,
                       mebibytes(std::span(grid.bricks).size_bytes() + std::span(grid.values).size_bytes()));
}

std::string describe_atmosphere(const MeshMaterial& air) {
    if (air.graph) return "a shader graph";
    return fmt::format("density {:.3g}, scattering {}, absorption {}, emission {}, anisotropy {:.3g}",
                       air.medium, text_of(air.medium_scattering), text_of(air.medium_absorption),
                       text_of(air.medium_emission), air.medium_anisotropy);
}

struct Contents {
    Bounds bounds;
    std::uint64_t triangles = 0, stored_triangles = 0, instances = 0, images = 0, texels = 0;
    std::uint64_t segments = 0, points = 0;
    Lines grids, cameras, lights, materials, animations;

    void add_placement(const PlacedModel& placed) {
        const Model& model = *placed.model;
        const Transform placement = placed.placement.transform();
        if (!model.instances.empty()) {
            const Bounds box = model_bounds(model, placement);
            bounds.include(box.low);
            bounds.include(box.high);
        }
        instances += model.instances.size();
        for (const Instance& instance : model.instances) {
            const Mesh& mesh = model.meshes[instance.mesh];
            (mesh.shape == MeshShape::Triangles ? triangles
             : mesh.shape == MeshShape::Curves  ? segments
                                                : points) += mesh.triangles.size();
        }
        for (const SceneLamp& light : model.lights) lights.push_back(describe(light, placement));
        if (placed.material) add_material(*placed.material);
    }

    void add_model(const Model& model) {
        std::set<std::uint32_t> shown, used;
        for (const Instance& instance : model.instances) shown.insert(instance.mesh);
        for (const std::uint32_t index : shown) {
            const Mesh& mesh = model.meshes[index];
            if (mesh.shape == MeshShape::Triangles) stored_triangles += mesh.triangles.size();
            for (const Triangle& triangle : mesh.triangles) used.insert(triangle.material);
            for (const auto& grid : mesh.grids)
                grids.push_back(named(grids.size(), grid->name) + ": " + describe(*grid));
        }
        images += model.images.size();
        for (const TextureImage& image : model.images) texels += image.texels.size();
        for (std::size_t i = 0; i < model.cameras.size(); ++i)
            cameras.push_back(named(i, model.cameras[i].name) + ": " + describe(model.cameras[i].camera));
        for (const Animation& animation : model.animations)
            animations.push_back(
                fmt::format("{}: {:.3g} s", named(animations.size(), animation.name), animation.duration()));
        // The last material is for faces that name none.
        for (std::uint32_t i = 0; i < model.materials.size(); ++i) {
            if (i + 1 < model.materials.size() || used.contains(i)) add_material(model.materials[i]);
        }
    }

    void add_material(const MeshMaterial& material) {
        const std::string name = named(materials.size(), material.name);
        materials.push_back(name + ": " + describe(material));
        if (material.glows() || material.medium_glows()) lights.push_back("glowing material " + name);
    }
};

Contents contents_of(const Scene& scene) {
    Contents contents;
    std::set<const Model*> seen;
    for (const PlacedModel& placed : scene.models) {
        contents.add_placement(placed);
        if (seen.insert(placed.model.get()).second) contents.add_model(*placed.model);
    }
    for (const SceneLamp& lamp : scene.lamps) contents.lights.push_back(describe(lamp, {}));
    for (const SceneLamp& sun : lamps_of(scene.environment)) contents.lights.push_back(describe(sun, {}));
    for (const Sphere& sphere : scene.spheres) {
        if (sphere.surface && seen.insert(sphere.surface.get()).second) {
            contents.add_model(*sphere.surface);
            contents.materials.push_back("a sphere's: " + describe(sphere.surface->materials[0]));
        }
        for (const double side : {-sphere.radius, sphere.radius})
            contents.bounds.include(sphere.centre + Vec3{side, side, side});
        if (!sphere.glows()) continue;
        const bool has_graph = sphere.surface && sphere.surface->materials[0].graph;
        contents.lights.push_back(
            fmt::format("sphere, at {}, {}", text_of(sphere.centre),
                        has_graph ? "a shader graph" : "radiance " + text_of(sphere.emission())));
    }
    std::set<const TextureImage*> images;
    for (const ShaderGraph* graph : graphs_of(scene)) {
        for (const GraphNode& node : graph->nodes) {
            if (!node.image || !images.insert(node.image.get()).second) continue;
            ++contents.images;
            contents.texels += node.image->texels.size();
        }
    }
    return contents;
}

std::string describe(const Environment& environment) {
    if (environment.colour.is_black()) return "none";
    if (environment.graph) return "a shader graph";
    if (!environment.map) return "colour " + text_of(environment.colour);
    if (environment.map->path.empty()) return "built in";
    return fmt::format("{}, {}x{}", environment.map->path.string(), environment.map->width,
                       environment.map->height);
}

}  // namespace

std::vector<std::string> summarise_scene(const Scene& scene, const RenderSettings& settings) {
    const Contents contents = contents_of(scene);
    Lines lines;
    const auto add = [&](std::string_view heading, const std::string& text) {
        lines.push_back(fmt::format("{:<13}{}", heading, text));
    };
    const auto add_list = [&](std::string_view heading, const Lines& items) {
        add(heading, items.empty() ? "none" : std::to_string(items.size()));
        for (const std::string& item : items) lines.push_back("  " + item);
    };
    if (const Bounds& box = contents.bounds; !box.empty()) {
        const Vec3 size = box.high - box.low;
        add("size", fmt::format("{:.4g} x {:.4g} x {:.4g}, around {}", size.x, size.y, size.z,
                                text_of(box.centre())));
    }
    if (!scene.spheres.empty()) add("spheres", std::to_string(scene.spheres.size()));
    add("triangles", fmt::format("{} (stored: {}; instances: {})", contents.triangles,
                                 contents.stored_triangles, contents.instances));
    if (contents.segments > 0) add("curves", fmt::format("{} segments", contents.segments));
    if (contents.points > 0) add("points", std::to_string(contents.points));
    if (!contents.grids.empty()) add_list("grids", contents.grids);
    add("textures", fmt::format("{} ({})", contents.images, mebibytes(4 * contents.texels)));
    add("view", describe(scene.camera));
    add_list("cameras", contents.cameras);
    add_list("lights", contents.lights);
    add("environment", describe(scene.environment));
    if (scene.atmosphere && scene.atmosphere->has_medium())
        add("medium", describe_atmosphere(*scene.atmosphere));
    add_list("materials", contents.materials);
    add_list("animations", contents.animations);

    const PackedScene packed = pack_for(scene, settings, nullptr);
    std::uint64_t tables = 0;
    for (const Table* table : packed.tables->all()) tables += table->size() * sizeof(kernel::float4);
    add("memory",
        fmt::format("{} for the scene, here and on each GPU, and {} for a {}x{} picture", mebibytes(tables),
                    mebibytes(Footprint(settings, packed.features.channels).bytes()), settings.size.width,
                    settings.size.height));
    return lines;
}

}  // namespace equilux
