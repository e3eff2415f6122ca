#pragma once

#include <string>

#include "kernels/types.h"

namespace equilux {

/// What the kernels are specialised on. Scenes with equal features share a compiled program.
struct Features {
    int walls = 0;   ///< The first spheres, so large for their distance that they need their own formula.
    int listed = 0;  ///< The first spheres, walls included, which are tested one by one.
    int lone_light = -1;  ///< The only sampled light, if there is just one and it is listed.
    int caustic_targets = 0;
    int channels = kernel::COLOUR_CHANNELS;  ///< 4 with alpha; 10 with albedo and normal too.

    bool leaf_spheres = false;  ///< In the BVH.
    bool mirrors = false;
    bool glass = false;
    bool translucency = false;
    bool glossy = false;
    bool media = false;

    bool triangles = false;
    bool instances = false;
    bool textures = false;  ///< Or vertex colours.
    bool cutouts = false;
    bool mesh_glass = false;
    bool emissive_triangles = false;
    bool lamps = false;
    bool sky = false;
    bool sky_map = false;
    bool lens = false;  ///< Depth of field, or an orthographic view.

    bool bvh() const { return leaf_spheres || triangles; }
    bool spheres() const { return listed > 0 || leaf_spheres; }

    /// As -D options for the OpenCL compiler.
    std::string definitions() const;
    friend bool operator==(const Features&, const Features&) = default;
};

}  // namespace equilux
