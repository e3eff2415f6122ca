#include "engine/session/old_checkpoints.hpp"

#include <algorithm>

#include "engine/io/default_sky.hpp"
#include "engine/options/scene_options.hpp"

namespace equilux {

PictureIdentity first_release_identity(const Scene& scene, const RenderSettings& settings) {
    PictureIdentity present = identify_picture(scene, settings.seed);
    if (scene.models.empty() && !scene.environment.map) return present;
    std::error_code unreachable;
    if (!settings.scene.empty() && !std::filesystem::is_regular_file(settings.scene, unreachable))
        return present;
    try {
        // A scene that was edited or animated after loading is no longer what its files say.
        if (identify_picture(load_scene_for(settings).scene, settings.seed) != present) return present;
        return identify_picture(load_scene_for(settings, Reading::FirstRelease).scene, settings.seed);
    } catch (const InputError&) {
        // That release could not read these files, so its checkpoint is of some other scene.
        return present;
    }
}

PictureIdentity second_release_identity(const Scene& scene, PictureIdentity present,
                                        const PictureIdentity& saved) {
    const auto any_model = [&](const auto& test) {
        return std::ranges::any_of(scene.models,
                                   [&](const PlacedModel& placed) { return test(*placed.model); });
    };
    const auto take_saved = [&](std::initializer_list<const char*> parts) {
        for (const char* part : parts) {
            present.parts.erase(part);
            if (saved.parts.contains(part)) present.parts[part] = saved.parts.at(part);
        }
    };
    take_saved({readers_part, "clipping planes"});
    if (any_model([](const Model& model) { return model.is_mended; })) {
        take_saved({"meshes", "textures", "materials of models", "material extensions", "placement of models",
                    "lights of models"});
    }
    // FBX and COLLADA files did not bring their cameras, lamps and animations, and the ground follows a pose.
    if (any_model([](const Model& model) { return model.first_part > 0; }))
        take_saved({"camera", "environment", "motion", "ground"});
    const auto has_other_unit = [](const Model& model) {
        return model.metres_per_unit != 0 && model.metres_per_unit != 1;
    };
    if (scene.models.size() > 1 && any_model(has_other_unit))
        take_saved({"placement of models", "camera", "ground"});
    const auto& map = scene.environment.map;
    if (map && map->builtin_name == "sky" && !saved.parts.contains("environment") &&
        any_model(has_faint_glow))
        take_saved({"environment"});
    return present;
}

}  // namespace equilux
