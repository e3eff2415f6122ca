#include "app/gui/command_line.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

namespace equilux::gui {

namespace {

std::string shell_word(const std::string& word) {
    const auto plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("+,-./:=_").find(letter) != std::string::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, plain)) return word;
    std::string text = "'";
    for (const char letter : word) {
        // A terminal obeys a pasted control character, even between quotes.
        const bool control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
        text += control          ? fmt::format(R"('$'\x{:02x}'')", int{letter})
                : letter == '\'' ? R"('\'')"
                                 : std::string(1, letter);
    }
    return text + "'";
}

std::string word_for(const std::string& name) {
    return name;
}

template <typename Value>
std::string word_for(const Assignment<Value>& assignment) {
    return fmt::format("{}={}", assignment.name, assignment.value);
}

std::string word_for(Vec3 point) {
    return fmt::format("{},{},{}", point.x, point.y, point.z);
}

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
    return camera.up == original.up && camera.ray_start == original.ray_start &&
           (perspective || (camera.projection == original.projection &&
                            camera.orthographic_height == original.orthographic_height));
}

bool describe_environment(const Environment& environment, const Environment& original,
                          SceneOptions& options) {
    // A panorama that an option gave is named again, since the command may be run in another folder.
    const bool named_file = !options.environment.empty() && environment.map && !environment.map->path.empty();
    if (environment == original && !named_file) return true;
    const auto [red, green, blue] = environment.colour;
    const EnvironmentMap* map = environment.map.get();
    options.environment = map == nullptr      ? fmt::format("{},{},{}", red, green, blue)
                          : map->path.empty() ? "sky"
                                              : map->path.string();
    options.environment_strength = map != nullptr ? red : 1;
    options.environment_rotation = map != nullptr ? std::optional(environment.rotation) : std::nullopt;
    options.transparent = environment.transparent;
    return (environment.transparent || !original.transparent) &&
           (map == nullptr || (red == green && red == blue && std::abs(environment.rotation) <= 360));
}

}  // namespace

bool describe_scene(const Scene& scene, const Scene& original, Options& options) {
    if (scene.lighting != original.lighting) options.lighting = scene.lighting;
    if (scene.max_depth != original.max_depth) options.max_depth = scene.max_depth;
    return scene.spheres == original.spheres &&
           describe_camera(scene, original.camera, options.scene_options) &&
           describe_environment(scene.environment, original.environment, options.scene_options);
}

std::string render_command_line(const Options& options) {
    std::string line = "equilux render";
    const auto add = [&](const char* name, const auto& value) {
        line += fmt::format(" {} {}", name, shell_word(fmt::format("{}", value)));
    };
    const auto add_list = [&](const char* name, const auto& items) {
        std::string list;
        for (const auto& item : items) list += (list.empty() ? "" : ",") + word_for(item);
        if (!list.empty()) add(name, list);
    };
    if (!options.scene.empty()) line += ' ' + shell_word(std::filesystem::absolute(options.scene).string());
    add("--size", fmt::format("{}x{}", options.size.width, options.size.height));
    if (options.spp) add("--spp", *options.spp);
    if (options.seconds) add("--time", *options.seconds);
    if (options.seed != 0) add("--seed", options.seed);
    if (options.lighting) add("--lighting", *options.lighting == Lighting::Classic ? "classic" : "physical");
    if (options.max_depth) add("--max-depth", *options.max_depth);
    if (options.display.exposure != 0) add("--exposure", options.display.exposure);
    if (options.display.tonemap == Tonemap::Filmic) add("--tonemap", "filmic");
    if (options.denoise) line += " --denoise";

    const SceneOptions& scene = options.scene_options;
    if (!scene.camera.empty()) add("--camera", scene.camera);
    if (scene.eye) add("--eye", word_for(*scene.eye));
    if (scene.target) add("--target", word_for(*scene.target));
    if (scene.field_of_view) add("--fov", *scene.field_of_view);
    if (scene.lens_radius) add("--lens-radius", *scene.lens_radius);
    if (scene.focus_distance) add("--focus", *scene.focus_distance);
    if (!scene.environment.empty()) add("--environment", scene.environment);
    if (scene.environment_rotation) add("--environment-rotation", *scene.environment_rotation);
    if (scene.environment_strength != 1) add("--environment-strength", scene.environment_strength);
    if (scene.transparent) line += " --transparent";

    const DeviceChoice& devices = options.devices;
    if (devices.names != DeviceChoice{}.names) add_list("--devices", devices.names);
    if (devices.cpu_parts != DeviceChoice::by_numa_node) add("--cpu-split", devices.cpu_parts);
    if (devices.cpu_lanes != 0) add("--cpu-lanes", devices.cpu_lanes);
    add_list("--compute-units", options.compute_units);
    add_list("--share", options.shares);
    add_list("--work-group", options.work_groups);
    for (const std::filesystem::path& output : options.outputs) add("-o", output.string());
    return line;
}

}  // namespace equilux::gui
