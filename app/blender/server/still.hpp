#pragma once

#include "app/blender/server/channel.hpp"
#include "engine/session/session.hpp"

namespace equilux::blender {

/// Renders a still or a frame of an animation. It sends progress and partial pictures, and last a picture
/// that is "finished". The extension cancels it by ending the program.
void render_still(Session& session, const Scene& scene, const RenderSettings& settings,
                  const std::string& view_layer, const Channel& channel);

}  // namespace equilux::blender
