#pragma once

#include "engine/session/settings.hpp"

namespace equilux::gui {

/// Changes options that gave `original` so that they give `scene`. Returns false if no options can.
bool describe_scene(const Scene& scene, const Scene& original, RenderSettings& options);

/// The `equilux render` command with these options, quoted for a POSIX shell. Defaults are left out.
std::string render_command_line(RenderSettings options);

}  // namespace equilux::gui
