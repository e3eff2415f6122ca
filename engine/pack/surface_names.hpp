#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

struct Piece;

/// Leads from what a ray hits in a packed scene back to the scene's own parts, and to their names.
class SurfaceNames {
public:
    /// Each is the index of a name. The objects' come first, in the order of SceneObjects, and then the
    /// spheres'.
    struct Indices {
        std::uint32_t object = 0, material = 0;
    };

    struct MeshPoint {
        std::size_t model = 0, instance = 0;  ///< The ground is a model after the scene's own.
        const Mesh* mesh = nullptr;
        const Triangle* triangle = nullptr;
        std::array<double, 3> weights{};  ///< Of its corners.
    };

    /// `packed` must be the packing of `scene`.
    SurfaceNames(const Scene& scene, PackedScene packed);

    // These take the members of a kernel's Hit.
    Indices of_hit(int id, int instance) const;
    MeshPoint mesh_point(int id, int instance, double u = 0, double v = 0) const;
    /// Its place in the scene.
    std::size_t sphere(int id) const { return spheres_[id]; }

    std::string name(std::uint32_t index) const;

private:
    struct PlacedInstance {
        std::uint32_t model = 0, instance = 0, object = 0;
    };

    const PlacedInstance& instance_of(const Piece& piece, int instance) const;
    const Piece& piece_of(int id) const;

    PackedScene packed_;
    std::vector<std::uint32_t> instance_objects_;
    std::vector<std::string> object_names_, material_names_;
    std::vector<PlacedInstance> instances_;
    std::vector<std::vector<std::uint32_t>> materials_;
    std::vector<std::uint32_t> spheres_;  // each packed sphere's place in the scene
};

}  // namespace equilux
