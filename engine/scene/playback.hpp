#pragma once

#include <string>
#include <vector>

#include "engine/scene/scene.hpp"

namespace equilux {

/// How a scene changes with time.
struct Playback {
    /// A name, or a number from 0. If it is empty, all of each model's animations play, except for any that
    /// would move something that an earlier one moves.
    std::string animation;
    /// The models turn this often each second, anticlockwise from above, about the upright through their
    /// middle. Their lamps and cameras, the spheres and the environment stay where they are.
    double turns_per_second = 0;
    /// How many seconds the shutter is open for, half before the frame's time and half after it. The camera
    /// and rigid objects are blurred; skins, morphs, lamps and materials are as they are at the frame's time.
    double shutter = 0;
};

/// The scene as it is `time` seconds in. `rest` is the scene as it was loaded, and shares all that has not
/// changed. A view from one of a model's cameras follows that camera. Throws InputError for an animation that
/// no model has.
Scene scene_at(const Scene& rest, double time, const Playback& playback = {});

/// The time of the last key of the animations that would play; zero if there are none.
double animation_duration(const Scene& scene, const std::string& animation = {});

/// Of all the models' animations. One without a name goes by its number.
std::vector<std::string> animation_names(const Scene& scene);

}  // namespace equilux
