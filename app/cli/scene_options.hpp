#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/io/load.hpp"

namespace equilux {

/// The options that change a scene's camera and environment.
struct SceneOptions {
    std::string camera;
    std::optional<Vec3> eye;
    std::optional<Vec3> target;
    std::optional<double> field_of_view;
    std::optional<double> lens_radius;
    std::optional<double> focus_distance;

    std::string environment;  ///< As typed: "sky", a colour or a file. Empty for the scene's own.
    std::optional<double> environment_rotation;
    double environment_strength = 1;
    bool transparent = false;
};

/// Loads `path`, or the built-in scene if that is empty, and applies the options. Throws InputError.
LoadedScene load_with_options(const std::filesystem::path& path, const SceneOptions& options, double aspect);

}  // namespace equilux
