#pragma once

#include "engine/io/collada/collada_animations.hpp"
#include "engine/io/interchange/model_builder.hpp"

// Cameras and lamps. What a clip can change of one is set by its tracks, even at rest.

namespace equilux::collada {

NodeCamera read_camera(const Document& document, Element source);
Track lens_track(const Document& document, Element source, Clip& clip);

/// Nothing for an ambient light.
std::optional<std::pair<SceneLamp, Falloff>> read_lamp(const Document& document, Element source);
/// `factor` multiplies its intensity.
Track lamp_track(const Document& document, Element source, double factor, Clip& clip);

}  // namespace equilux::collada
