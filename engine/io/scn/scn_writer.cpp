#include "engine/io/scn/scn_writer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/io/blend/blend_reader.hpp"
#include "engine/io/mesh/strands.hpp"
#include "engine/io/scn/scn_edits.hpp"
#include "engine/io/scn/scn_lamps.hpp"
#include "engine/io/scn/scn_limits.hpp"
#include "engine/io/scn/scn_media.hpp"
#include "engine/io/scn/scn_optics.hpp"
#include "engine/io/scn/scn_parameters.hpp"
#include "engine/scene/ground.hpp"

namespace equilux {

namespace {

/// fmt's `{}` gives the shortest digits that read back as the same number, in any locale.
template <typename... Values>
void append(std::string& text, fmt::format_string<Values...> format, Values&&... values) {
    text += fmt::format(format, std::forward<Values>(values)...);
}

void append_triple(std::string& text, Vec3 point) {
    append(text, "  {} {} {}", point.x, point.y, point.z);
}

void append_triple(std::string& text, Rgb colour) {
    append(text, "  {} {} {}", colour.r, colour.g, colour.b);
}

bool fits_classic_dialect(const Material& material) {
    if (material.kind == MaterialKind::Glass) {
        return material.index == Material{}.index && material.interior == Medium{};
    }
    return material.kind == MaterialKind::Matte || material.kind == MaterialKind::Mirror;
}

bool fits_classic_dialect(const Scene& scene) {
    return scene.max_depth == Scene{}.max_depth && scene.medium == Medium{} &&
           std::ranges::all_of(scene.spheres,
                               [](const Sphere& sphere) { return fits_classic_dialect(sphere.material); });
}

void append_classic_material(std::string& text, const Material& material) {
    append_triple(text, material.emission);
    append_triple(text, material.colour);
    append(text, "  {}", static_cast<int>(material.kind));
}

void append_extended_material(std::string& text, const Material& material) {
    append_triple(text, material.emission);
    append(text, "  {}", static_cast<int>(material.kind));
    append_triple(text, material.colour);
    if (material.kind == MaterialKind::Glass) append(text, "  {}", material.index);
    if (is_glossy(material.kind)) append(text, "  {}", material.exponent);
    if (is_translucent(material.kind)) append(text, "  {}", material.transparency);
    if (has_interior(material.kind)) {
        append(text, "  {} {}", material.interior.scattering, material.interior.absorption);
    }
}

void append_camera(std::string& text, const Camera& camera) {
    constexpr Camera usual;
    text += "camera";
    append_triple(text, camera.eye);
    append_triple(text, camera.target);
    text += '\n';
    if (camera.up != usual.up) append(text, "up {} {} {}\n", camera.up.x, camera.up.y, camera.up.z);
    if (camera.field_of_view != usual.field_of_view) append(text, "fov {}\n", camera.field_of_view);
    if (camera.projection == Projection::Orthographic)
        append(text, "orthographic {}\n", camera.orthographic_height);
    if (camera.ray_start != usual.ray_start) append(text, "near {}\n", camera.ray_start);
    if (const auto [near_plane, far_plane] = camera.clipping; camera.clipping != usual.clipping)
        append(text, "clip {}{}\n", near_plane, far_plane > 0 ? fmt::format(" {}", far_plane) : "");
    if (camera.lens_radius != 0 || camera.focus_distance != 0)
        append(text, "lens {} {}\n", camera.lens_radius, camera.focus_distance);
    if (camera.shift_x != 0 || camera.shift_y != 0)
        append(text, "shift {} {}\n", camera.shift_x, camera.shift_y);
}

void append_environment(std::string& text, const Scene& scene, const std::filesystem::path& folder) {
    const Environment& environment = scene.environment;
    if (environment.transparent)
        text += scene.transparent_glass ? "background transparent glass\n" : "background transparent\n";
    // Without the line, unlit models would be given a sky.
    const bool is_plain = !environment.map && !environment.graph;
    if (is_plain && environment.colour.is_black() && scene.models.empty()) return;
    text += "environment";
    if (environment.graph) {
        text += world_graph_options(environment.graph, folder);
    } else if (environment.map) {
        text += environment.map->path.empty() ? " " + environment.map->builtin_name : " file";
        if (!environment.map->path.empty()) append_path(text, environment.map->path, folder);
    }
    if (!is_plain && environment.rotation != 0) append(text, "  rotate {}", environment.rotation);
    if (is_plain || environment.colour != Rgb{1, 1, 1})
        append_triple(text.append("  colour"), environment.colour);
    text += '\n';
}

void append_ground(std::string& text, const Scene& scene) {
    const Ground ground = *scene.ground, fitted = ground_under(scene);
    text += "ground";
    if (ground.centre.y != fitted.centre.y) append(text, " {}", ground.centre.y);
    if (ground.centre.x != fitted.centre.x || ground.centre.z != fitted.centre.z)
        append(text, "  centre {} {}", ground.centre.x, ground.centre.z);
    if (ground.half_width != fitted.half_width) append(text, "  width {}", 2 * ground.half_width);
    text += '\n';
}

/// The start of the line that reads the model from its file.
void append_source(std::string& text, const PlacedModel& placed, const std::filesystem::path& folder) {
    const Model& model = *placed.model;
    const Mesh* const only = model.meshes.size() == 1 ? &model.meshes[0] : nullptr;
    const bool has_strands = only != nullptr && only->shape != MeshShape::Triangles;
    // A `volume` line has no options for a material that replaces its own.
    const bool is_volume = only != nullptr && !only->grids.empty() && !placed.material;
    if ((!has_strands && !is_volume) || is_read_by_blender(model.path))
        return append_path(text.append("mesh"), model.path, folder);
    text += is_volume ? "volume" : only->shape == MeshShape::Curves ? "curves" : "points";
    append_path(text, model.path, folder);
    if (is_volume) return;
    const StrandStyle style = style_of(*only);
    append(text, "  radius {}", style.radius);
    if (style.tip_radius != style.radius) append(text, " {}", style.tip_radius);
}

void append_model(std::string& text, const PlacedModel& placed, const std::filesystem::path& folder) {
    append_source(text, placed, folder);
    if (!placed.model->variant.empty()) append_path(text.append("  variant"), placed.model->variant, {});
    // A line with no scale might be read in another unit.
    const double unit = placed.model->metres_per_unit;
    if (unit != 0 && unit != 1 && placed.placement.scale == Placement{}.scale) text += "  scale 1";
    text += placement_options(placed.placement);
    if (placed.material) text += surface_options({.materials = {*placed.material}}, folder);
    text += '\n';
}

}  // namespace

std::string to_scn(const Scene& scene, const std::filesystem::path& folder, const Look& look,
                   std::span<const ModelEdits> edits) {
    const bool classic = fits_classic_dialect(scene);
    std::string text;
    append_camera(text, scene.camera);
    text += optics_lines(scene);
    if (!classic) {
        append(text, "maxdepth {}\ndefaultsigmas {}\ndefaultsigmaa {}\n", scene.max_depth,
               scene.medium.scattering, scene.medium.absorption);
    }
    const bool has_additions = !scene.models.empty() || !scene.lamps.empty() ||
                               scene.environment != Environment{} || scene.atmosphere ||
                               has_sphere_surfaces(scene);
    if (has_additions || scene.lighting != (classic ? Lighting::Classic : Lighting::Physical)) {
        text += scene.lighting == Lighting::Physical ? "lighting physical\n" : "lighting classic\n";
    }
    append_environment(text, scene, folder);
    if (scene.atmosphere) text += atmosphere_line(*scene.atmosphere, folder);
    if (scene.max_medium_bounces != depth_limit) append(text, "mediumdepth {}\n", scene.max_medium_bounces);
    text += look_lines(look);
    for (std::size_t index = 0; index < scene.models.size(); ++index) {
        append_model(text, scene.models[index], folder);
        if (!edits.empty()) text += edit_lines(edits[index], folder);
    }
    for (const SceneLamp& lamp : scene.lamps) text += lamp_line(lamp, folder);
    if (scene.ground) append_ground(text, scene);
    text += limit_lines(scene);
    append(text, "size {}\n", scene.spheres.size());
    for (const Sphere& sphere : scene.spheres) {
        append(text, "sphere {}", sphere.radius);
        append_triple(text, sphere.centre);
        if (sphere.surface) text += surface_options(*sphere.surface, folder);
        if (!sphere.surface)
            (classic ? append_classic_material : append_extended_material)(text, sphere.material);
        text += '\n';
    }
    return text;
}

}  // namespace equilux
