#pragma once

// A Blender file has settings of its own, which stand in for the options that are not given.

#include <map>
#include <set>
#include <string>

#include "engine/options/settings.hpp"

namespace equilux {

/// Those of a file's defaults that the `given` options leave in force. Any one of --spp, --time and --noise
/// overrules all three. Names are without their dashes.
std::map<std::string, std::string> defaults_in_force(std::map<std::string, std::string> defaults,
                                                     const std::set<std::string>& given);

/// Puts into the scene those defaults that act on one, and fills in its look. The rest stay in `loaded`.
void settle_defaults(LoadedScene& loaded, const std::set<std::string>& given);

/// Takes the file's size, samples and so on, and its frames. use_look() takes the rest. Throws InputError.
void use_defaults(RenderSettings& settings, const LoadedScene& loaded);

}  // namespace equilux
