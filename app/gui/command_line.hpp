#pragma once

#include "app/cli/options.hpp"

namespace equilux::gui {

/// Changes options that gave `original` so that they give `scene`. Returns false if no options can.
bool describe_scene(const Scene& scene, const Scene& original, Options& options);

/// The `equilux render` command with these options, quoted for a POSIX shell. Defaults are left out.
std::string render_command_line(const Options& options);

}  // namespace equilux::gui
