#pragma once

#include "engine/options/settings.hpp"

namespace equilux::gui {

/// Changes options that gave `original` so that they give `scene`. Returns false if no options can.
bool describe_scene(const Scene& scene, const Scene& original, RenderSettings& options);

/// The `equilux render` command with these options, quoted for a POSIX shell. Defaults are left out.
/// It overrules whatever in the look of the scene's file differs from the options.
std::string render_command_line(RenderSettings options, const Look& file_look = {});

}  // namespace equilux::gui
