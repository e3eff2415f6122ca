#pragma once

#include "engine/io/blend/message.hpp"
#include "engine/scene/lamp.hpp"

// These throw InputError.

namespace equilux::blender {

/// Without its graph.
SceneLamp lamp_of(const Json& source);
/// `usual` has what the source leaves out.
LightRules rules_of(const Json& source, const LightRules& usual);
Links links_of(const Json& source);

}  // namespace equilux::blender
