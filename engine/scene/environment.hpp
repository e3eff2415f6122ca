#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "engine/base/vec3.hpp"
#include "engine/scene/lamp.hpp"
#include "engine/scene/texel_memory.hpp"

namespace equilux {

/// Radiance by longitude and latitude, top row first.
struct EnvironmentMap {
    std::filesystem::path path;  ///< Absolute; empty for a built-in one.
    int width = 0;
    int height = 0;
    std::vector<Rgb, TexelAllocator<Rgb>> texels;
    std::string builtin_name;  ///< "sky" or "studio"; empty for a file.
};

/// What a ray that leaves the scene sees: `colour`, times the map if there is one.
struct Environment {
    Rgb colour;
    std::shared_ptr<const EnvironmentMap> map;
    double rotation = 0;  ///< Degrees about +y, anticlockwise from above.
    /// Camera rays that leave the scene give black and alpha 0. The environment still lights the scene.
    bool transparent = false;
    std::shared_ptr<const ShaderGraph> graph;  ///< If there is one, its emission takes the place of the map.
    /// They give the light of the graph's suns, whose discs it shows only to the camera.
    std::vector<SceneLamp> suns;
    LightRules rules{.camera_visible = true};

    friend bool operator==(const Environment&, const Environment&) = default;
};

/// Its suns, turned and tinted as it is.
std::vector<SceneLamp> lamps_of(const Environment& environment);

/// Where the point (u, v) of an unrotated map lies, from (0, 0) at its top left. Its centre is towards -z.
Vec3 environment_direction(double u, double v);

/// Daylight with a soft sun, exposed so that a white surface stays just below white.
Environment builtin_sky();

/// Softboxes in a grey room, placed for the automatic camera and exposed likewise.
Environment builtin_studio();

}  // namespace equilux
