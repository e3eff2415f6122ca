#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "engine/base/vec3.hpp"
#include "engine/scene/rgb.hpp"

namespace equilux {

struct ShaderGraph;

enum class LampKind { Point, Spot, Sun, Rectangle, Disc };

/// As .scn files and the library spell them.
inline constexpr std::array<std::string_view, 5> lamp_kind_names{"point", "spot", "sun", "rectangle", "disc"};

/// A light that is not part of the geometry: the camera does not see it, and it casts no shadow. One with a
/// size gives soft shadows and shows in reflections. Changing its size does not change how much light it
/// gives.
struct SceneLamp {
    LampKind kind = LampKind::Point;
    Rgb intensity;  ///< Per steradian, along its direction; for a sun, the irradiance.
    Vec3 position;
    Vec3 direction{0, 0, -1};  ///< The way that the light travels. It is not zero.
    float inner_angle = 0;     ///< A spot fades between these two angles from its axis, in radians.
    float outer_angle = 0;

    float radius = 0;     ///< Of a disc, or of the sphere that a point or a spot becomes.
    float sun_angle = 0;  ///< The sun's width as it is seen, in radians.
    float width = 0;      ///< Of a rectangle, whose height runs towards `up`.
    float height = 0;
    Vec3 up{0, 1, 0};
    float range = 0;  ///< The light fades to nothing at this distance. Zero is no limit.
    std::shared_ptr<const ShaderGraph> graph;  ///< If there is one, its emission multiplies the intensity.

    bool has_size() const { return radius > 0 || sun_angle > 0 || width > 0; }
    friend bool operator==(const SceneLamp&, const SceneLamp&) = default;
};

}  // namespace equilux
