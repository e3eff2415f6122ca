#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/scene/scene.hpp"
#include "kernels/types.h"

namespace equilux {

/// What the kernels are specialised on. Scenes with equal features share a compiled program.
struct Features {
    int walls = 0;   ///< The first spheres, so large for their distance that they need their own formula.
    int listed = 0;  ///< The first spheres, walls included, which are tested one by one.
    int lone_light = -1;  ///< The only sampled light, if there is just one.
    int guides = 0;
    int channels = 3;  ///< Colour; 4 with alpha; 10 with albedo and normal too.
    bool bvh = false;
    bool mirrors = false;
    bool glass = false;
    bool translucency = false;
    bool glossy = false;
    bool media = false;

    /// As -D options for the OpenCL compiler.
    std::string definitions() const;
    friend bool operator==(const Features&, const Features&) = default;
};

/// The tables that devices hold, laid out as kernels/types.h describes. None is empty.
struct Tables {
    std::vector<kernel::Row> spheres;
    std::vector<kernel::Row> materials;
    std::vector<kernel::Row> lights;
    std::vector<kernel::Row> nodes;

    /// In the order of the kernel's arguments.
    auto all() { return std::array{&spheres, &materials, &lights, &nodes}; }
    auto all() const { return std::array{&spheres, &materials, &lights, &nodes}; }
};

/// A scene as the kernels read it. Copies share their tables.
struct PackedScene {
    Features features;
    std::shared_ptr<const Tables> tables;
    kernel::View view{};  ///< For a square image: see view_for().
    int exponent = 0;     ///< Emission is stored divided by 2^exponent, to suit the fixed-point sums.
    Vec3 anchor;          ///< The origin of the packed positions: where the eye was.
    std::vector<std::uint32_t> walls;  ///< Their indices in the scene.

    kernel::View view_for(int width, int height) const;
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
