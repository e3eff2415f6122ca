#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/cli/scene_options.hpp"
#include "engine/film/image.hpp"
#include "engine/opencl/discovery/devices.hpp"

namespace equilux {

enum class Command { Window, Render, Devices, Bench };

/// One ID=VALUE of a list. The name is empty for a bare value.
template <typename Value>
struct Assignment {
    std::string name;
    Value value{};
};

struct Options {
    Command command = Command::Window;
    std::filesystem::path scene;  ///< Empty for the built-in one.
    TileGrid size{1024, 768};
    bool size_given = false;  ///< If not, the window's picture follows the window.
    std::optional<std::uint32_t> spp;
    std::optional<double> seconds;
    std::uint64_t seed = 0;
    std::optional<Lighting> lighting;
    std::optional<int> max_depth;
    SceneOptions scene_options;
    Display display;
    bool denoise = false;
    bool layers = false;

    DeviceChoice devices;
    std::vector<Assignment<double>> shares;
    std::vector<Assignment<int>> work_groups;
    int gpu_work_group = 0;  ///< From an old form: for whatever GPUs there are.
    std::vector<Assignment<int>> compute_units;

    std::vector<std::filesystem::path> outputs;
    std::filesystem::path report;
    std::filesystem::path trace;
    std::filesystem::path checkpoint;
    double checkpoint_seconds = 60;
    bool resume = false;
    bool quiet = false;
    bool json = false;
    bool sweep = false;
    bool scaling = false;
};

/// Reads the arguments after the program's name. Throws InputError; returns nothing after printing the help
/// or the version.
std::optional<Options> parse_options(std::vector<std::string> arguments);

}  // namespace equilux
