#include "app/gui/command_line.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engine/io/blend/blend_reader.hpp"
#include "engine/options/option_table.hpp"
#include "engine/scene/ground.hpp"
#include "engine/system/process.hpp"

namespace equilux::gui {

namespace {

bool describe_camera(const Scene& scene, const Camera& original, SceneOptions& options) {
    const Camera& camera = scene.camera;
    // A model may have been framed for a picture of another shape.
    if (camera.eye != original.eye || camera.target != original.target || !scene.models.empty()) {
        options.eye = camera.eye;
        options.target = camera.target;
    }
    const bool perspective = camera.projection == Projection::Perspective;
    if (perspective &&
        (camera.field_of_view != original.field_of_view || camera.projection != original.projection))
        options.field_of_view = camera.field_of_view;
    if (camera.lens_radius != original.lens_radius) options.lens_radius = camera.lens_radius;
    if (camera.focus_distance != original.focus_distance) options.focus_distance = camera.focus_distance;
    const ClippingPlanes kept = camera.eye == original.eye ? original.clipping : ClippingPlanes{};
    return camera.clipping == kept && camera.up == original.up && camera.ray_start == original.ray_start &&
           (perspective || (camera.projection == original.projection &&
                            camera.orthographic_height == original.orthographic_height));
}

bool describe_environment(const Environment& environment, const Environment& original,
                          SceneOptions& options) {
    // A panorama that an option gave is named again, since the command may be run in another folder.
    const bool named_file = !options.environment.empty() && environment.map && !environment.map->path.empty();
    if (environment == original && !named_file) return true;
    if (environment.graph) return false;
    const auto [red, green, blue] = environment.colour;
    const EnvironmentMap* map = environment.map.get();
    options.environment = map == nullptr      ? fmt::format("{},{},{}", red, green, blue)
                          : map->path.empty() ? map->builtin_name
                                              : map->path.string();
    options.environment_strength = map != nullptr ? red : 1;
    options.environment_rotation = map != nullptr ? std::optional(environment.rotation) : std::nullopt;
    options.transparent = environment.transparent;
    return (environment.transparent || !original.transparent) &&
           (map == nullptr || (red == green && red == blue && std::abs(environment.rotation) <= 360));
}

}  // namespace

bool describe_scene(const Scene& scene, const Scene& original, RenderSettings& options) {
    if (scene.lighting != original.lighting) options.scene_options.lighting = scene.lighting;
    if (scene.max_depth != original.max_depth) options.scene_options.max_depth = scene.max_depth;
    const bool adds_ground = scene.ground && !original.ground && scene.ground == ground_under(scene);
    options.scene_options.ground |= adds_ground;
    return scene.spheres == original.spheres && scene.lamps == original.lamps &&
           scene.atmosphere == original.atmosphere && scene.models == original.models &&
           (adds_ground || scene.ground == original.ground) &&
           describe_camera(scene, original.camera, options.scene_options) &&
           describe_environment(scene.environment, original.environment, options.scene_options);
}

std::string render_command_line(RenderSettings options, const Look& file_look) {
    std::string line = "equilux render";
    if (!options.scene.empty())
        line += ' ' + os::shell_word(std::filesystem::absolute(options.scene).string());
    const std::vector<std::filesystem::path> outputs = std::exchange(options.outputs, {});
    RenderSettings defaults{.size = {0, 0}};  // the window's size is always worth stating
    RenderSettings from_file = defaults;
    from_file.display = {file_look.exposure, file_look.tonemap, file_look.auto_exposure};
    from_file.denoise = file_look.denoise;
    const std::vector<Option> asked = options_of(options), usual = options_of(defaults),
                              filed = options_of(from_file);
    const bool has_defaults = is_read_by_blender(options.scene);
    for (std::size_t i = 0; i < asked.size(); ++i) {
        const std::string value = asked[i].text();
        const bool overrules_file =
            has_defaults && !value.empty() && options.given.contains(asked[i].name.substr(2));
        if (value == usual[i].text() && value == filed[i].text() && !overrules_file) continue;
        line += ' ' + asked[i].name;
        line += !asked[i].value_name.empty() ? ' ' + os::shell_word(value) : value == "true" ? "" : "=false";
    }
    for (const std::filesystem::path& output : outputs) line += " -o " + os::shell_word(output.string());
    return line;
}

}  // namespace equilux::gui
