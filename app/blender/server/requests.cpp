#include "app/blender/server/requests.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/film/denoise.hpp"
#include "engine/options/option_table.hpp"
#include "engine/options/scene_options.hpp"

namespace equilux::blender {

RenderSettings settings_of(const Json& request, const std::function<void(const std::string&)>& warn) {
    RenderSettings settings;
    const std::vector<Option> options = options_of(settings);
    for (const auto& [name, value] : request.at("settings").items()) {
        const auto option = std::ranges::find(options, "--" + name, &Option::name);
        if (option == options.end()) throw InputError(fmt::format("there is no setting '{}'", name));
        option->set(value);
    }
    // Cycles' settings ask for it unless someone has said otherwise.
    if (settings.denoise && !missing_denoiser().empty()) {
        warn(fmt::format("the picture is not denoised: {}", missing_denoiser()));
        settings.denoise = false;
    }
    check_settings(settings);
    return settings;
}

Scene scene_for(Scene scene, const Json& request, const RenderSettings& settings) {
    scene.camera = camera_of(request.at("camera"));
    LoadedScene loaded{std::move(scene)};
    adjust_scene(loaded, settings.scene_options);
    return std::move(loaded.scene);
}

}  // namespace equilux::blender
