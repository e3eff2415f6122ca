#pragma once

#include <limits>

#include "engine/scene/scene.hpp"

namespace equilux {

struct Bounds {
    static constexpr double infinity = std::numeric_limits<double>::infinity();
    Vec3 low{infinity, infinity, infinity};
    Vec3 high{-infinity, -infinity, -infinity};

    void include(Vec3 point);
    /// One of the mesh's triangles, or the segment or the point that it stands for.
    void include(const Mesh& mesh, const Triangle& triangle);
    bool empty() const { return low.x > high.x; }
    bool holds(Vec3 point) const {
        return point.x >= low.x && point.x <= high.x && point.y >= low.y && point.y <= high.y &&
               point.z >= low.z && point.z <= high.z;
    }
    Vec3 centre() const { return (low + high) * 0.5; }
    std::array<Vec3, 8> corners() const;
    /// Whether no coordinate of the box is beyond largest_magnitude, after `placement`.
    bool is_in_range(const Transform& placement = {}) const;
};

Bounds mesh_bounds(const Mesh& mesh);

/// A box around all of a model's instances, after `placement`.
Bounds model_bounds(const Model& model, const Transform& placement = {});

/// A view of all the scene's models from the front right and a little above, or straight into a room with one
/// open side, for a picture `aspect` times as wide as it is high. Spheres are left out, because they serve as
/// floors and walls. The scene must hold a model.
Camera frame_models(const Scene& scene, double aspect);

}  // namespace equilux
