#include "engine/io/scn/scn_additions.hpp"

#include <algorithm>
#include <set>

#include "engine/io/import.hpp"
#include "engine/io/panorama/panorama.hpp"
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
    } else if (keyword == "shift") {
        camera.shift_x = lines_.number("the lens's shift to the right", {-1e3, 1e3});
        camera.shift_y = lines_.number("the lens's shift upwards", {-1e3, 1e3});
    } else if (keyword == "lens") {
        camera.lens_radius = lines_.number("the radius of the lens", not_negative);
        if (!lines_.at_line_end())
            camera.focus_distance = lines_.number("the distance in focus", not_negative);
    } else if (keyword == "environment") {
        read_environment();
    } else if (keyword == "background") {
        const std::string kind = lines_.keyword();
        if (kind != "transparent" && kind != "opaque") lines_.fail_expecting("transparent or opaque");
        scene_.environment.transparent = kind == "transparent";
        if (kind == "transparent" && !lines_.at_line_end()) {
            if (lines_.keyword() != "glass") lines_.fail_expecting("glass, or the end of the line");
            scene_.transparent_glass = true;
        }
    } else if (keyword == "clamp") {
        scene_.clamp = lines_.number("the brightest indirect light", not_negative);
    } else if (keyword == "regularise") {
        scene_.regularise = true;
    } else {
        return false;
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
        environment.map = load_environment(read_path(), warnings_, reading_).map;
    } else if (source == "colour" || source == "color") {
        environment.colour = lines_.rgb("the colour");
        return;
    } else {
        lines_.fail_expecting("studio, sky, file or colour");
    }
    environment.colour = {1, 1, 1};
    while (!lines_.at_line_end()) {
        const std::string option = lines_.keyword();
        if (option == "colour" || option == "color") {
            environment.colour = lines_.rgb("the colour");
        } else if (option == "rotate") {
            environment.rotation = lines_.number("an angle in degrees", any_number);
        } else {
            lines_.fail_expecting("colour or rotate");
        }
    }
}

void ScnAdditions::read_mesh() {
    const std::filesystem::path file = read_path();
    PlacedModel placed;
    std::string variant;
    MeshMaterial material;
    std::set<std::string> seen;
    while (!lines_.at_line_end()) {
        const std::string keyword = lines_.keyword();
        if (!seen.insert(keyword).second) lines_.fail_expecting("each option only once");
        if (keyword == "variant") {
            variant = lines_.file_name();
        } else if (read_material(keyword, material)) {
            placed.material = material;
        } else if (!read_placement(keyword, placed.placement)) {
            std::string options = "scale, rotate, translate, variant";
            for (const MaterialParameter& parameter : material_parameters())
                options += fmt::format(", {}", parameter.name);
            lines_.fail_expecting(options);
        }
    }
    auto& [model, bounds] = models_[{std::filesystem::weakly_canonical(file), variant}];
    if (!model) {
        model = load_model(file, warnings_, reading_, variant);
        bounds = model_bounds(*model);
        for (const Mesh& mesh : model->meshes) triangle_count_ += mesh.triangles.size();
        if (triangle_count_ > triangle_limit) lines_.fail("more triangles than the limit of 100 million");
    }
    instance_count_ += model->instances.size();
    if (instance_count_ > instance_limit) lines_.fail("more instances than the limit of 10 million");
    placed.model = model;
    for (const Vec3 corner : bounds.corners()) {
        if (!is_moderate(length(placed.placement.transform().point(corner))))
            lines_.fail("the mesh reaches further than the limit of 1e15 from the origin");
    }
    scene_.models.push_back(std::move(placed));
}

bool ScnAdditions::read_placement(const std::string& keyword, Placement& placement) {
    if (keyword == "scale") {
        const auto factor = [&] {
            const double value = lines_.number("a scale factor", any_number);
            if (std::abs(value) < smallest_magnitude)
                lines_.fail_expecting("a scale factor that is not zero");
            return value;
        };
        const double first = factor();
        placement.scale = lines_.at_number() ? Vec3{first, factor(), factor()} : Vec3{first, first, first};
    } else if (keyword == "rotate") {
        placement.rotation = lines_.point("an angle in degrees");
    } else if (keyword == "translate") {
        placement.position = lines_.point("a coordinate");
    } else {
        return false;
    }
    return true;
}

bool ScnAdditions::read_material(const std::string& keyword, MeshMaterial& material) {
    const MaterialParameter* parameter = find_material_parameter(keyword);
    if (parameter == nullptr) return false;
    std::vector<float> values;
    if (parameter->kind() == MaterialParameter::Kind::Switch) {
        const std::string word = lines_.keyword();
        const bool yes = word == "yes" || word == "true" || word == "on" || word == "1";
        if (!yes && word != "no" && word != "false" && word != "off" && word != "0")
            lines_.fail_expecting("yes or no");
        values.push_back(yes ? 1 : 0);
    } else if (parameter->kind() == MaterialParameter::Kind::Mode) {
        const auto* found = std::ranges::find(alpha_mode_names, lines_.keyword());
        if (found == alpha_mode_names.end()) lines_.fail_expecting("opaque, mask or blend");
        values.push_back(static_cast<float>(found - alpha_mode_names.begin()));
    } else {
        values = parameter->get(material);
        for (float& value : values)
            value = lines_.single(parameter->meaning, {parameter->least, parameter->most});
    }
    parameter->set(material, values);
    return true;
}

std::filesystem::path ScnAdditions::read_path() {
    const std::string name = lines_.file_name();
    const std::optional<std::filesystem::path> found = find_referenced_file(path_, name);
    if (!found) {
        const bool may_be_cut =
            !lines_.last_word().starts_with('"') && !std::filesystem::path(name).has_extension();
        lines_.fail(fmt::format("cannot find the file {}{}", (path_.parent_path() / name).string(),
                                may_be_cut ? " (a file name with spaces needs double quotes)" : ""));
    }
    return *found;
}

}  // namespace equilux
