#include "engine/io/timeline.hpp"

#include <algorithm>

#include "engine/base/error.hpp"

namespace equilux {

void Timeline::change(const std::function<void(Scene&)>& edit) {
    edit(as_loaded);
    read = [edit, unchanged = std::move(read)](int frame, std::vector<std::string>& warnings) {
        Scene scene = unchanged(frame, warnings);
        edit(scene);
        return scene;
    };
}

Scene Timeline::scene_at(Scene scene, int frame, std::vector<std::string>& warnings) const {
    const auto [own, added] = std::ranges::mismatch(as_loaded.models, scene.models);
    if (own != as_loaded.models.end()) {
        throw InputError(
            "Blender makes each frame anew, so edits to the file's own objects and materials cannot be "
            "played; make them in Blender");
    }
    Scene now = read(frame, warnings);
    now.models.insert(now.models.end(), added, scene.models.end());
    scene.models = std::move(now.models);
    if (scene.camera == as_loaded.camera) scene.camera = now.camera;
    if (scene.environment == as_loaded.environment) scene.environment = now.environment;
    if (scene.atmosphere == as_loaded.atmosphere) scene.atmosphere = now.atmosphere;
    return scene;
}

}  // namespace equilux
