#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/scene/scene.hpp"

namespace equilux {

/// The frames of a file that another program plays, so that each is read as a scene of its own.
struct Timeline {
    int first = 0, last = 0;
    Scene as_loaded;
    /// Adds any warnings that no earlier frame has given. Any thread may call it.
    std::function<Scene(int frame, std::vector<std::string>& warnings)> read;

    /// Makes the same change to `as_loaded` and to every frame.
    void change(const std::function<void(Scene&)>& edit);
    /// `scene` is `as_loaded`, perhaps edited. What has been added to it stays, as does a camera or an
    /// environment that has been changed. Throws InputError if the file's own objects have been.
    Scene scene_at(Scene scene, int frame, std::vector<std::string>& warnings) const;
};

/// `scene` has the motion of `unedited`. It loses the camera's if that has been changed, and that of each
/// object that has been moved.
void drop_stale_motion(Scene& scene, const Scene& unedited);

}  // namespace equilux
