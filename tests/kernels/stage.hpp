#pragma once

#include <string>
#include <vector>

#include "engine/scene/scene.hpp"

namespace equilux::test {

/// The camera looks at the top of one ball, under a dome of lamps that neither overlap nor touch its horizon,
/// inside a huge sphere of sky. Every lamp has the same emission. So the answers are known: exactly that of a
/// furnace if the sky glows likewise, and a sum over the lamps if it is black.
struct Stage {
    static constexpr Vec3 emission{1, 2, 1.5};

    std::string name;
    int lamp_count = 1;
    /// Hides a sphere of every kind inside a lamp, so that the kernel is the one for a scene with everything.
    bool crowded = false;
    double radius = 1;  ///< Of the ball.
    double scale = 1;   ///< Of everything.
    Vec3 offset;

    struct Lamp {
        Vec3 direction;  ///< From the top of the ball, where up is +y.
        double sine;     ///< Of its angular radius.
    };
    std::vector<Lamp> lamps() const;

    struct Shot {
        std::string material;    ///< The ball's KIND COLOUR EXTRA, as in the extended dialect.
        Vec3 from{0.6, 0.8, 0};  ///< The direction of the eye.
        bool glowing_sky = true;
        int depth = depth_limit;
        Lighting lighting = Lighting::Physical;
    };
    Scene scene(const Shot& shot) const;
};

}  // namespace equilux::test
