#pragma once

// The parts of a request for a picture. Each function throws InputError.

#include "app/blender/server/channel.hpp"
#include "engine/options/settings.hpp"

namespace equilux::blender {

Vec3 vector_of(const Json& numbers);
Rgb colour_of(const Json& numbers);

/// Its "settings" are the command line's options, by name and as they are typed there.
RenderSettings settings_of(const Json& request);

/// The scene, seen by the request's "camera", and with the options that act on a scene.
Scene scene_for(Scene scene, const Json& request, const RenderSettings& settings);

}  // namespace equilux::blender
