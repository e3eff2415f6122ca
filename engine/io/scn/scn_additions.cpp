#include "engine/io/scn/scn_additions.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/io/formats.hpp"
#include "engine/io/images/image_set.hpp"
#include "engine/io/images/recoding.hpp"
#include "engine/io/import.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/panorama/panorama.hpp"
#include "engine/io/scn/scn_edits.hpp"
#include "engine/io/scn/scn_limits.hpp"
#include "engine/io/scn/scn_media.hpp"
#include "engine/io/scn/scn_optics.hpp"
#include "engine/io/scn/scn_parameters.hpp"
#include "engine/scene/material_parameters.hpp"

namespace equilux {

bool ScnAdditions::read_header(const std::string& keyword) {
    Camera& camera = scene_.camera;
    if (keyword == "up") {
        camera.up = lines_.point("a component of the up direction");
    } else if (keyword == "fov") {
        camera.field_of_view = lines_.number("the vertical field of view in degrees", field_of_view_range);
    } else if (keyword == "orthographic") {
        camera.projection = Projection::Orthographic;
        camera.orthographic_height = lines_.number("the height of the view", positive);
    } else if (keyword == "near") {
        camera.ray_start = lines_.number("the distance at which rays start", not_negative);
    } else if (keyword == "clip") {
        const double near_plane = lines_.number("the distance of the near plane", not_negative);
        const Range beyond{std::nextafter(near_plane, largest_magnitude), largest_magnitude};
        camera.clipping = {near_plane,
                           lines_.at_line_end() ? 0 : lines_.number("the distance of the far plane", beyond)};
    } else if (keyword == "shift") {
        camera.shift_x = lines_.number("the lens's shift to the right", {-1e3, 1e3});
        camera.shift_y = lines_.number("the lens's shift upwards", {-1e3, 1e3});
    } else if (keyword == "lens") {
        camera.lens_radius = lines_.number("the radius of the lens", not_negative);
        if (!lines_.at_line_end())
            camera.focus_distance = lines_.number("the distance in focus", not_negative);
    } else if (keyword == "environment") {
        read_environment();
    } else if (keyword == "medium") {
        scene_.atmosphere = read_atmosphere(lines_, graphs_, path_, warnings_);
    } else if (keyword == "mediumdepth") {
        scene_.max_medium_bounces =
            static_cast<int>(lines_.whole_number("the depth", depth_limit, "the limit is 1024"));
    } else if (keyword == "background") {
        const std::string kind = lines_.keyword();
        if (kind != "transparent" && kind != "opaque") lines_.fail_expecting("transparent or opaque");
        scene_.environment.transparent = kind == "transparent";
        if (kind == "transparent" && !lines_.at_line_end()) {
            if (lines_.keyword() != "glass") lines_.fail_expecting("glass, or the end of the line");
            scene_.transparent_glass = true;
        }
    } else {
        return read_limits(lines_, keyword, scene_) || read_optics(lines_, keyword, scene_) ||
               read_look(lines_, keyword, loaded_.look);
    }
    return true;
}

void ScnAdditions::read_environment() {
    Environment& environment = scene_.environment;
    const std::string source = lines_.keyword();
    if (source == "sky") {
        environment.map = builtin_sky().map;
    } else if (source == "studio") {
        environment.map = builtin_studio().map;
    } else if (source == "file") {
        const Environment loaded = load_environment(read_path(), warnings_);
        environment.map = loaded.map;
        environment.graph = loaded.graph;
        environment.suns = loaded.suns;
        environment.rules = loaded.rules;
    } else if (source == "colour" || source == "color") {
        environment.colour = lines_.rgb("the colour");
        return;
    } else if (source != "graph" || !graphs_.read_option(source, environment.graph)) {
        lines_.fail_expecting("studio, sky, file, graph or colour");
    }
    environment.colour = {1, 1, 1};
    while (!lines_.at_line_end()) {
        const std::string option = lines_.keyword();
        if (option == "colour" || option == "color") {
            environment.colour = lines_.rgb("the colour");
        } else if (option == "rotate") {
            environment.rotation = lines_.number("an angle in degrees", any_number);
        } else if (option != "set" || !graphs_.read_option(option, environment.graph)) {
            lines_.fail_expecting("colour or rotate");
        }
    }
}

void ScnAdditions::read_mesh(MeshShape shape) {
    const std::filesystem::path file = read_path();
    PlacedModel placed;
    std::string variant;
    StrandStyle style{shape};
    const bool has_radius = shape != MeshShape::Triangles;
    MeshMaterial material;
    std::set<std::string> seen;
    while (!lines_.at_line_end()) {
        const std::string keyword = read_new_option(lines_, seen);
        if (keyword == "variant" && !has_radius) {
            variant = lines_.file_name();
        } else if (keyword == "radius" && has_radius) {
            style.tip_radius = style.radius = lines_.single("the radius", positive);
            if (shape == MeshShape::Curves && lines_.at_number())
                style.tip_radius = lines_.single("the radius at the tips", not_negative);
        } else if (read_material_option(lines_, keyword, material) ||
                   graphs_.read_option(keyword, material.graph)) {
            placed.material = material;
        } else if (!read_placement_option(lines_, keyword, placed.placement)) {
            lines_.fail_expecting(fmt::format("scale, rotate, translate, {}, {}",
                                              has_radius ? "radius" : "variant", material_option_names()));
        }
    }
    if (has_radius && !seen.contains("radius")) {
        lines_.next_word();
        lines_.fail_expecting("radius R, since the file has no thickness");
    }
    place(source_of(file, variant, style), std::move(placed), seen.contains("scale"));
}

void ScnAdditions::read_volume() {
    const std::filesystem::path file = read_path();
    if (model_reader(file) != equilux::read_volume)
        lines_.fail_expecting("an OpenVDB file, whose name ends in .vdb");
    const Source& source = source_of(file, {}, {});
    PlacedModel placed;
    MeshMaterial material = source.model->materials[0];
    std::set<std::string> seen;
    while (!lines_.at_line_end()) {
        const std::string option = read_new_option(lines_, seen);
        if (!read_placement_option(lines_, option, placed.placement))
            read_volume_option(lines_, graphs_, option, material.graph);
    }
    place(source, std::move(placed), seen.contains("scale"));
    // As an edit, so that a `material` line below goes on from it.
    if (material != source.model->materials[0]) loaded_.edits.back().materials[0] = material;
}

const ScnAdditions::Source& ScnAdditions::source_of(const std::filesystem::path& file,
                                                    const std::string& variant, const StrandStyle& style) {
    Source& source = models_[{std::filesystem::weakly_canonical(file), variant, style}];
    auto& [model, bounds, has_z_up] = source;
    if (!model) {
        Import import(file, warnings_, variant);
        model = load_model(import, style);
        has_z_up = import.has_z_up();
        bounds = model_bounds(*model);
        for (const Mesh& mesh : model->meshes) triangle_count_ += mesh.triangles.size();
        if (triangle_count_ > triangle_limit) lines_.fail("more triangles than the limit of 100 million");
    }
    return source;
}

void ScnAdditions::place(const Source& source, PlacedModel placed, bool is_scaled) {
    const auto& [model, bounds, has_z_up] = source;
    instance_count_ += model->instances.size();
    if (instance_count_ > instance_limit) lines_.fail("more instances than the limit of 10 million");
    placed.model = model;
    if (!bounds.is_in_range(placed.placement.transform()))
        lines_.fail("the mesh reaches further than the limit of 1e15 from the origin");
    if (!is_scaled) unscaled_.push_back(scene_.models.size());
    scene_.models.push_back(std::move(placed));
    loaded_.edits.emplace_back();
    loaded_.has_z_up.push_back(has_z_up);
}

void ScnAdditions::read_texture(const std::string& option, const std::set<std::string>& seen,
                                Model& surface) {
    const MaterialMap* map = nullptr;
    try {
        map = &material_map(option.substr(0, option.rfind('_')));
    } catch (const InputError& error) {
        lines_.fail(error.what());
    }
    const std::filesystem::path file = std::filesystem::absolute(read_path());
    const auto [image, is_new] = images_.try_emplace(file);
    Import import(path_, warnings_);
    if (is_new) ImageSet(import).add({file.string(), file}, image->second);
    if (image->second.empty()) return;
    MeshMaterial& material = surface.materials[0];
    (material.*map->member).image = static_cast<int>(surface.images.size());
    // A map that reads alpha takes a grey image's brightness.
    const bool is_recoded = map->channels == MapChannels::Alpha && !has_alpha(image->second[0]);
    if (is_recoded && image->second.size() == 1) RecodedImages(image->second).opacity_image(0);
    surface.images.share(image->second, is_recoded ? 1 : 0);
    surface.referenced_files.push_back(file);
    // What the line has said already holds.
    const MeshMaterial stated = material;
    map->make_way(material);
    for (const std::string& name : seen) {
        if (const MaterialParameter* parameter = find_material_parameter(name))
            std::visit([&](auto member) { material.*member = stated.*member; }, parameter->member);
    }
}

bool ScnAdditions::at_surface() const {
    if (lines_.at_number()) return false;
    const std::string word =
        lower_case(lines_.rest_of_line().substr(0, lines_.rest_of_line().find_first_of(" \t")));
    return word.ends_with("_texture") || word == "texture_filter" || word == "graph" ||
           find_material_parameter(word) != nullptr;
}

std::shared_ptr<const Model> ScnAdditions::read_surface() {
    Model surface{.materials = {MeshMaterial{}}};
    TextureFilter filter = TextureFilter::Bilinear;
    for (std::set<std::string> seen; !lines_.at_line_end();) {
        const std::string option = read_new_option(lines_, seen);
        if (option == "texture_filter") {
            filter = read_texture_filter(lines_);
        } else if (option.ends_with("_texture")) {
            read_texture(option, seen, surface);
        } else if (!read_material_option(lines_, option, surface.materials[0]) &&
                   !graphs_.read_option(option, surface.materials[0].graph)) {
            lines_.fail_expecting("a texture such as colour_texture, texture_filter, " +
                                  material_option_names());
        }
    }
    for (const MaterialMap& map : material_maps()) {
        if (Texture& texture = surface.materials[0].*map.member) texture.filter = filter;
    }
    std::shared_ptr<const Model>& shared = surfaces_[surface_options(surface, {})];
    if (!shared) shared = std::make_shared<const Model>(std::move(surface));
    return shared;
}

void ScnAdditions::read_model_edit(const std::string& keyword) {
    if (scene_.models.empty())
        lines_.fail(
            fmt::format("found '{}' before any mesh, expected it below the mesh that it edits", keyword));
    const Model& model = *scene_.models.back().model;
    read_edit(lines_, graphs_, keyword, model, names_.try_emplace(&model, model).first->second,
              loaded_.edits.back());
}

void ScnAdditions::convert_units() {
    std::set<double> units, scene_units;
    for (const auto& [model, placement, material] : scene_.models) {
        if (model->metres_per_unit == 0) continue;
        units.insert(model->metres_per_unit);
        if (placement.scale.x != 1) scene_units.insert(model->metres_per_unit / std::abs(placement.scale.x));
    }
    if (units.size() < 2) return;
    for (const std::size_t index : unscaled_) {
        const double unit = scene_.models[index].model->metres_per_unit;
        // Another line may have scaled its model to this one's unit already.
        const auto nearest = scene_units.lower_bound(unit / 2);
        if (unit == 0 || (nearest != scene_units.end() && *nearest <= 2 * unit)) continue;
        scene_.models[index].placement.scale = {unit, unit, unit};
    }
}

void ScnAdditions::apply_model_edits() try {
    for (std::size_t index = 0; index < scene_.models.size(); ++index) {
        ModelEdits& edits = loaded_.edits[index];
        if (edits.objects.empty() && edits.lights.empty() && edits.materials.empty()) continue;
        apply_edits(scene_.models[index], edits);
        require_in_range(scene_.models[index]);
    }
} catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path_.string(), error.what()));
}

}  // namespace equilux
