#pragma once

#include <vector>

#include "engine/io/fbx/fbx_animations.hpp"
#include "engine/io/interchange/model_builder.hpp"

// Cameras and lamps. What a take can change of one is set by its tracks, even at rest.

namespace equilux::fbx {

// How they stand within their models: a camera looks along +x, and a lamp shines along -y.
inline constexpr Transform camera_axes{{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}, {}};
inline constexpr Transform lamp_axes{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {}};

NodeCamera read_camera(const Document& document, const Object& source);
Track lens_track(const Document& document, const Object& source, Take& take);

/// `world` is where its model stands.
std::pair<SceneLamp, Falloff> read_lamp(const Document& document, const Object& source,
                                        const Transform& world);
/// `factor` multiplies its intensity.
std::vector<Track> lamp_tracks(const Document& document, const Object& source, double factor, Take& take);

}  // namespace equilux::fbx
