#pragma once

// The lines for the aperture, panoramas and the sensor.

#include "engine/io/text_lines.hpp"
#include "engine/scene/scene.hpp"

namespace equilux {

/// Reads the rest of the line. False if the keyword is not one of them.
bool read_optics(TextLines& lines, const std::string& keyword, Scene& scene);
std::string optics_lines(const Scene& scene);

}  // namespace equilux
