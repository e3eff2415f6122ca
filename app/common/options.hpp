#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/options/settings.hpp"

namespace equilux {

enum class Command { Window, Render, Devices, Bench, Info };

/// The command line: a render's settings, and what concerns only the program.
struct Options : RenderSettings {
    Command command = Command::Window;
    bool quiet = false;
    bool json = false;
    bool check = false;
    bool sweep = false;
    std::vector<int> sweep_sizes;
    bool scaling = false;
};

/// Reads the arguments after the program's name. Throws InputError; returns nothing after printing the help
/// or the version.
std::optional<Options> parse_options(std::vector<std::string> arguments);

}  // namespace equilux
