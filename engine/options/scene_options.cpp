#include "engine/options/scene_options.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "engine/film/denoise.hpp"
#include "engine/io/panorama/panorama.hpp"
#include "engine/options/file_defaults.hpp"
#include "engine/options/frames.hpp"
#include "engine/options/light_groups.hpp"
#include "engine/options/values.hpp"
#include "engine/pack/materials.hpp"
#include "engine/scene/ground.hpp"
#include "engine/scene/scene.hpp"
#include "engine/scene/texture_limit.hpp"

namespace equilux {

Environment read_environment(const std::string& text, std::vector<std::string>& warnings) try {
    std::error_code unreachable;
    if (!std::filesystem::is_regular_file(text, unreachable)) {
        if (text == "sky") return builtin_sky();
        if (text == "studio") return builtin_studio();
        if (text == "none") return {};
        if (text.starts_with('#') || text.find_first_not_of("0123456789.,+-eE ") == std::string::npos) {
            return {parse_colour(text)};
        }
        if (!std::filesystem::path(text).has_extension()) {
            throw InputError(fmt::format(
                "found '{}', expected an .hdr or .exr file, studio, sky, none, or a colour such as 1,0.9,0.8",
                text));
        }
    }
    return load_environment(text, warnings);
} catch (const InputError& error) {
    throw InputError(fmt::format("--environment: {}", error.what()));
}

void adjust_environment(Environment& environment, const SceneOptions& options) {
    environment.rotation = options.environment_rotation.value_or(environment.rotation);
    environment.transparent |= options.transparent || options.transparent_glass;
    for (float* channel : {&environment.colour.r, &environment.colour.g, &environment.colour.b}) {
        *channel = static_cast<float>(std::min(*channel * options.environment_strength, largest_magnitude));
    }
}

namespace {

void adjust(Camera& camera, const SceneOptions& options) {
    if (options.eye && options.eye != camera.eye) camera.clipping = {};
    camera.eye = options.eye.value_or(camera.eye);
    camera.target = options.target.value_or(camera.target);
    if (camera.eye == camera.target) {
        throw InputError("--eye, --target: the target is at the eye, expected a different point to look at");
    }
    if (!camera.up_is_across_view()) camera.up = Camera{}.up;
    if (options.field_of_view) {
        camera.projection = Projection::Perspective;
        camera.field_of_view = *options.field_of_view;
        camera.panorama = {};
    }
    camera.lens_radius = options.lens_radius.value_or(camera.lens_radius);
    camera.focus_distance = options.focus_distance.value_or(camera.focus_distance);
}

void adjust(PathLimits& limits, const SceneOptions& options) {
    for (std::size_t kind = 0; kind < bounce_kinds.size(); ++kind) {
        if (const auto most = options.bounces[kind]) limits.*bounce_kinds[kind].limit = *most;
    }
    limits.reflective_caustics = !options.no_reflective_caustics.value_or(!limits.reflective_caustics);
    limits.refractive_caustics = !options.no_refractive_caustics.value_or(!limits.refractive_caustics);
    limits.filter_glossy = options.filter_glossy.value_or(limits.filter_glossy);
    limits.direct_clamp = options.direct_clamp.value_or(limits.direct_clamp);
}

void adjust(Sensor& sensor, const SceneOptions& options) {
    sensor.filter = options.filter.value_or(sensor.filter);
    sensor.filter_width = options.filter_width.value_or(sensor.filter_width);
    sensor.exposure = options.film_exposure.value_or(sensor.exposure);
}

/// The scene's own fog keeps its colours, unless a graph gave it.
void set_density(std::optional<MeshMaterial>& atmosphere, double density) {
    if (!atmosphere || atmosphere->graph) atmosphere.emplace();
    atmosphere->medium = static_cast<float>(density);
    if (density == 0) atmosphere.reset();
}

bool fog_hides_distant_light(const Scene& scene) {
    const std::optional<MeshMaterial>& air = scene.atmosphere;
    if (!air || air->medium == 0 || (air->medium_scattering.is_black() && air->medium_absorption.is_black()))
        return false;
    return !scene.environment.colour.is_black() ||
           std::ranges::count(scene.lamps, LampKind::Sun, &SceneLamp::kind) > 0;
}

}  // namespace

LoadedScene load_with_options(const RenderSettings& settings, std::optional<double> aspect) {
    const SceneOptions& options = settings.scene_options;
    std::vector<std::string> warnings;
    LoadOptions how{aspect.value_or(settings.aspect()), options.camera};
    if (!options.environment.empty()) how.environment = read_environment(options.environment, warnings);
    how.up = options.up;
    how.variant = options.variant;
    how.has_aspect = aspect.has_value();
    how.plays_frames = settings.sequence.any() || numbers_its_outputs(settings);
    LoadedScene loaded = load_scene(settings.scene, how);
    loaded.warnings.insert(loaded.warnings.end(), warnings.begin(), warnings.end());
    if (const auto side = options.texture_limit; side && loaded.timeline) {
        loaded.change([side](Scene& scene) { limit_textures(scene, *side); });
    } else if (side) {
        limit_textures(loaded.scene, *side, loaded.edits);
    }
    settle_defaults(loaded, settings.given);
    adjust_scene(loaded, options);
    if (fog_hides_distant_light(loaded.scene)) {
        loaded.warnings.emplace_back(
            "the fog has no end, so no light from the environment or a sun gets through it; "
            "for daylight, fill a shape instead, with 'medium DENSITY opacity 0' on its line");
    }
    return loaded;
}

void require_sources_kept(const RenderSettings& settings, const Scene& scene) {
    std::vector<std::filesystem::path> outputs = settings.outputs;
    outputs.insert(outputs.end(), {settings.report, settings.trace, settings.checkpoint});
    const auto keep = [&](const std::filesystem::path& source, std::string_view role) {
        for (const std::filesystem::path& output : outputs) {
            std::error_code absent;
            if (std::filesystem::equivalent(source, output, absent))
                throw InputError(fmt::format("{} is {}, and would be overwritten", output.string(), role));
        }
    };
    keep(settings.scene, "the scene");
    keep(settings.sequence.cameras, "the list of cameras");
    for (const std::filesystem::path& source : source_files(scene)) keep(source, "part of the scene");
}

LoadedScene load_scene_for(const RenderSettings& settings) {
    const bool has_shape = settings.given.contains("size") && !settings.width_only;
    LoadedScene loaded =
        load_with_options(settings, has_shape ? std::optional(settings.aspect()) : std::nullopt);
    require_sources_kept(settings, loaded.scene);
    return loaded;
}

void fit_height(RenderSettings& settings, const LoadedScene& loaded) {
    if (!std::exchange(settings.width_only, false) || loaded.camera_aspect == 0) return;
    const double height = std::max(1.0, std::round(settings.size.width / loaded.camera_aspect));
    if (height > image_side_limit)
        throw InputError(fmt::format("--size: the camera's shape gives a height of {}, over the limit of {}",
                                     height, image_side_limit));
    settings.size.height = static_cast<int>(height);
}

void use_look(RenderSettings& settings, LoadedScene& loaded) {
    const Look& look = loaded.look;
    if (!settings.exposure_given) {
        settings.display.exposure = look.exposure;
        settings.display.auto_exposure = look.auto_exposure;
    }
    if (!settings.tonemap_given) settings.display.tonemap = look.tonemap;
    if (settings.denoise_given) return;
    settings.denoise = look.denoise && missing_denoiser().empty();
    if (settings.denoise != look.denoise)
        loaded.warnings.push_back(
            fmt::format("the scene asks for denoising, which is left out: {}", missing_denoiser()));
}

void adjust_scene(LoadedScene& loaded, const SceneOptions& options) {
    Scene& scene = loaded.scene;
    loaded.change([options](Scene& each) {
        adjust_environment(each.environment, options);
        const Scene unedited{.camera = each.camera};
        adjust(each.camera, options);
        if (options.medium) set_density(each.atmosphere, *options.medium);
        for (const auto& [group, member] : options.light_groups) add_to_light_group(each, group, member);
        drop_stale_motion(each, unedited);
    });
    scene.lighting = options.lighting.value_or(scene.lighting);
    scene.max_depth = options.max_depth.value_or(scene.max_depth);
    scene.clamp = options.clamp.value_or(scene.clamp);
    scene.regularise |= options.regularise;
    adjust(scene.limits, options);
    adjust(scene.sensor, options);
    if (options.ground && !scene.ground) scene.ground = ground_under(scene);
    scene.transparent_glass |= options.transparent_glass;
    if (options.focus_distance && scene.camera.lens_radius == 0) {
        loaded.warnings.emplace_back("--focus does nothing without --lens-radius");
    }
}

}  // namespace equilux
