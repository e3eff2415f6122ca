#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "engine/base/vec3.hpp"
#include "engine/scene/light_rules.hpp"
#include "engine/scene/rgb.hpp"

namespace equilux {

struct ShaderGraph;

enum class LampKind { Point, Spot, Sun, Rectangle, Disc };

/// As .scn files and the library spell them.
inline constexpr std::array<std::string_view, 5> lamp_kind_names{"point", "spot", "sun", "rectangle", "disc"};

/// What Blender's lamps have beyond glTF's.
struct LampShape {
    bool has_soft_falloff = false;  ///< A sphere becomes a disc that faces whatever it lights.
    bool is_hollow = false;         ///< A sphere shines inwards too. Otherwise it is a point from in there.
    bool has_smooth_edge = false;   ///< A spot fades by smoothstep, not by a square, and may be stretched.
    float stretch_x = 1, stretch_y = 1;  ///< Of a disc or of a spot's cone, across and towards `up`.
    float spread = 0;  ///< The width of a flat lamp's beam in radians, under pi; 0 for all around.

    friend bool operator==(const LampShape&, const LampShape&) = default;
};

/// A light that is not part of the geometry, so it casts no shadow. One with a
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
    LampShape shape;
    LightRules rules;

    bool has_size() const { return radius > 0 || sun_angle > 0 || width > 0; }
    friend bool operator==(const SceneLamp&, const SceneLamp&) = default;
};

}  // namespace equilux
