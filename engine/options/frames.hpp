#pragma once

#include <vector>

#include "engine/options/settings.hpp"
#include "engine/scene/scene.hpp"

namespace equilux {

/// Whether every output's name has a place for a frame's number.
bool numbers_its_outputs(const RenderSettings& settings);
/// Whether that is so, and the settings ask for frames.
bool numbers_its_frames(const RenderSettings& settings);

/// The name with its last run of # replaced by the number, padded with zeros to that length.
std::filesystem::path numbered(const std::filesystem::path& pattern, int frame);

/// The last frame of the animation that would play; 0 if there is none.
int last_frame_of(const Scene& scene, const SequenceOptions& sequence);

/// Whether an animation would move the scene's camera, or change its lens.
bool camera_is_keyframed(const Scene& scene);

/// The pictures that a scene and its SequenceOptions describe. Each depends only on its own number.
class Frames {
public:
    /// Throws InputError if the options do not fit the scene.
    Frames(Scene scene, RenderSettings settings);

    FrameRange range() const { return range_; }
    /// Reading a frame of a timeline may add to them.
    const std::vector<std::string>& warnings() const { return warnings_; }

    Scene scene_of(int frame) const;
    /// Those of a still picture, with a seed and file names of its own.
    RenderSettings settings_of(int frame) const;

private:
    void choose_timeline();

    Scene scene_;
    RenderSettings settings_;
    std::vector<Camera> views_;
    bool plays_ = false;
    std::optional<Timeline> timeline_;  // if it plays
    FrameRange range_;
    mutable std::vector<std::string> warnings_;
    mutable std::optional<std::pair<int, Scene>> last_read_;  // the flow needs each frame twice
};

}  // namespace equilux
