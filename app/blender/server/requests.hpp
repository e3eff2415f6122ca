#pragma once

// The parts of a request for a picture. Each function throws InputError.

#include "app/blender/server/channel.hpp"
#include "engine/options/settings.hpp"
#include "engine/session/session.hpp"

namespace equilux::blender {

/// Its "settings" are the command line's options, by name and as they are typed there.
RenderSettings settings_of(const Json& request, const std::function<void(const std::string&)>& warn);

/// The scene, seen by the request's "camera", and with the options that act on a scene.
Scene scene_for(Scene scene, const Json& request, const RenderSettings& settings);

/// Renders a still or a frame of an animation. It sends progress and partial pictures, and last a picture
/// that is "finished". The extension cancels it by ending the program.
void render_still(Session& session, const Scene& scene, const RenderSettings& settings,
                  const std::string& view_layer, const Channel& channel);

}  // namespace equilux::blender
