#pragma once

#include <string>

#include "kernels/features.h"
#include "kernels/types.h"

namespace equilux {

/// What the kernels are specialised on: see kernels/features.h. Scenes with equal features share a program.
struct Features {
    // NOLINTBEGIN(bugprone-macro-parentheses)
#define COUNT(member, name, initial) int member = initial;
#define FLAG(member, name) bool member = false;
    KERNEL_FEATURES(COUNT, FLAG)
#undef COUNT
#undef FLAG
    // NOLINTEND(bugprone-macro-parentheses)

    bool bvh() const { return leaf_spheres || triangles; }
    bool records() const { return triangles || sphere_records; }
    bool light_tree() const { return records() || lamps || sky_map; }
    bool has_outer_layers() const { return clearcoat || sheen || iridescence; }

    /// As -D options for the OpenCL compiler.
    std::string definitions() const;
    friend bool operator==(const Features&, const Features&) = default;
};

}  // namespace equilux
