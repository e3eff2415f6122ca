#include "app/blender/server/requests.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/options/option_table.hpp"
#include "engine/options/scene_options.hpp"

namespace equilux::blender {

RenderSettings settings_of(const Json& request) {
    RenderSettings settings;
    const std::vector<Option> options = options_of(settings);
    for (const auto& [name, value] : request.at("settings").items()) {
        const auto option = std::ranges::find(options, "--" + name, &Option::name);
        if (option == options.end()) throw InputError(fmt::format("there is no setting '{}'", name));
        option->set(value);
    }
    check_settings(settings);
    return settings;
}

Scene scene_for(Scene scene, const Json& request, const RenderSettings& settings) {
    const Json& source = request.at("camera");
    Camera& camera = scene.camera = {.eye = vector_of(source.at("eye")),
                                     .target = vector_of(source.at("target")),
                                     .up = vector_of(source.at("up")),
                                     .ray_start = source.at("ray_start"),
                                     .lens_radius = source.at("lens_radius"),
                                     .focus_distance = source.at("focus_distance"),
                                     .shift_x = source.at("shift_x"),
                                     .shift_y = source.at("shift_y")};
    if (source.contains("orthographic_height")) {
        camera.projection = Projection::Orthographic;
        camera.orthographic_height = source.at("orthographic_height");
    } else {
        camera.field_of_view = source.at("field_of_view");
    }
    if (!camera.up_is_across_view()) throw InputError("the camera has a scale of zero");
    LoadedScene loaded{std::move(scene)};
    adjust_scene(loaded, settings.scene_options);
    return std::move(loaded.scene);
}

}  // namespace equilux::blender
