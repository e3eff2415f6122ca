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
    scene.models = now.models;
    scene.motion = now.motion;
    if (scene.atmosphere == as_loaded.atmosphere) scene.atmosphere = now.atmosphere;
    if (scene.camera == as_loaded.camera) scene.camera = now.camera;
    if (scene.environment == as_loaded.environment) scene.environment = now.environment;
    drop_stale_motion(scene, now);
    return scene;
}

namespace {

/// Hiding an object renumbers the instances, so they are matched by their nodes.
decltype(Motion::paths) paths_of_unmoved(const Scene& scene, const Scene& unedited) {
    std::map<std::tuple<std::size_t, int, std::uint32_t>, std::size_t> numbers;
    for (std::size_t model = 0; model < scene.models.size(); ++model) {
        const std::vector<Instance>& instances = scene.models[model].model->instances;
        for (std::size_t i = 0; i < instances.size(); ++i)
            numbers[{model, instances[i].node, instances[i].copy}] = i;
    }
    decltype(Motion::paths) paths;
    for (const auto& [key, path] : scene.motion->paths) {
        const PlacedModel& before = unedited.models.at(key.first);
        const Instance& old = before.model->instances.at(key.second);
        const auto found = numbers.find({key.first, old.node, old.copy});
        if (found == numbers.end()) continue;
        const PlacedModel& now = scene.models[key.first];
        if (now.model->path == before.model->path && now.placement == before.placement &&
            now.model->instances[found->second].transform == old.transform)
            paths[{key.first, found->second}] = path;
    }
    return paths;
}

}  // namespace

void drop_stale_motion(Scene& scene, const Scene& unedited) {
    const bool has_its_models =
        std::ranges::mismatch(unedited.models, scene.models).in1 == unedited.models.end();
    if (!scene.motion || (has_its_models && scene.camera == unedited.camera)) return;
    Motion motion = *scene.motion;
    if (!has_its_models) motion.paths = paths_of_unmoved(scene, unedited);
    if (scene.camera != unedited.camera) motion.cameras.clear();
    const bool is_still = motion.paths.empty() && motion.cameras.empty();
    scene.motion = is_still ? nullptr : std::make_shared<const Motion>(std::move(motion));
}

}  // namespace equilux
