#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/pack/features.hpp"
#include "engine/scene/scene.hpp"
#include "kernels/types.h"

namespace equilux {

/// The tables that devices hold, laid out as kernels/types.h describes. None is empty.
struct Tables {
    std::vector<kernel::float4> spheres, sphere_materials, lights, nodes;
    std::vector<kernel::float4> triangles, vertices, instances, materials, texels, lamps, sky, compact_nodes;

    /// In the order of the kernel's arguments.
    auto all() { return all_of(*this); }
    auto all() const { return all_of(*this); }

private:
    template <typename Self>
    static std::array<decltype(&std::declval<Self&>().spheres), 12> all_of(Self& self) {
        return {&self.spheres,  &self.sphere_materials, &self.lights,    &self.nodes,  &self.triangles,
                &self.vertices, &self.instances,        &self.materials, &self.texels, &self.lamps,
                &self.sky,      &self.compact_nodes};
    }
};

/// A scene as the kernels read it. Copies share their tables.
struct PackedScene {
    Features features;
    std::shared_ptr<const Tables> tables;
    kernel::KernelData data{};  ///< For a square image: see kernel_data_for().
    int exponent = 0;           ///< Emission is stored divided by 2^exponent, to suit the fixed-point sums.
    Vec3 anchor;                ///< The origin of the packed positions: where the eye was.
    std::size_t sphere_count = 0;
    std::vector<std::uint32_t> walls;  ///< Their indices in the scene.

    kernel::KernelData kernel_data_for(int width, int height) const;
};

struct PackOptions {
    /// Given the packing of the scene before an edit, the same spheres stay walls, so that moving the camera
    /// or a sphere never changes the features.
    const PackedScene* before_edit = nullptr;
    bool layers = false;  ///< Also render alpha, albedo and normal.
};

PackedScene pack_scene(const Scene& scene, const PackOptions& options = {});

/// As pack_scene(), but quick and sharing the tables, when only the camera, depth or lighting has changed.
PackedScene repack_view(const Scene& scene, const PackedScene& packed);

}  // namespace equilux
