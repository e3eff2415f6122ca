#include "engine/session/old_checkpoints.hpp"

#include "engine/session/scene_options.hpp"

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

}  // namespace equilux
