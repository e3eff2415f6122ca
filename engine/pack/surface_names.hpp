#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

/// The object and the material behind what a ray hits, each as an index of a name.
class SurfaceNames {
public:
    struct Indices {
        std::uint32_t object = 0, material = 0;
    };

    /// `packed` must be the packing of `scene`.
    SurfaceNames(const Scene& scene, PackedScene packed);

    /// For the id and the instance of a kernel's Hit.
    Indices of_hit(int id, int instance) const;
    std::string name(std::uint32_t index) const;

private:
    struct Object {
        std::uint32_t name = 0;
        std::size_t model = 0;  // into materials_
    };

    PackedScene packed_;
    std::vector<std::uint32_t> instance_objects_;
    std::vector<std::string> names_;  // the spheres' indices follow these
    std::vector<Object> objects_;
    std::vector<std::vector<std::uint32_t>> materials_;
    std::vector<std::uint32_t> spheres_;  // each packed sphere's place in the scene
};

}  // namespace equilux
