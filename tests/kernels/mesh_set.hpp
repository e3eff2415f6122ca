#pragma once

#include <numbers>

#include "tests/kernels/probe.hpp"
#include "tests/kernels/radiance.hpp"

namespace equilux::test {

using std::numbers::pi;

constexpr Rgb white{1, 1, 1};

/// From -1 to 1 in the plane y = 0, facing +y. Its texture's top left is towards -x and -z.
Mesh square_mesh();
/// Closed, of radius 1, with about 4 rings^2 triangles.
Mesh ball_mesh(std::uint32_t rings);
Mesh triangle_mesh(Vec3 a, Vec3 b, Vec3 c);

inline MeshMaterial matte(Rgb colour) {
    return {.colour = colour, .specular = 0};
}

inline MeshMaterial glowing(Rgb emission) {
    return {.colour{}, .emission = emission, .specular = 0};
}

inline Vec3 from_rgb(Rgb colour) {
    return {colour.r, colour.g, colour.b};
}

/// A scene of one model, built in code. It starts empty and dark, with the camera looking at the origin.
struct MeshSet {
    Scene scene;
    Model model;
    Placement placement;

    explicit MeshSet(Vec3 eye = {1.2, 1.6, 0});

    MeshSet& add(Mesh mesh, const MeshMaterial& material, const std::vector<Placement>& places = {{}});
    MeshSet& under_sky(Rgb colour = {1, 1, 1});
    MeshSet& under_sun(Vec3 from, Rgb irradiance = {1, 1, 1});
    Texture texture(TextureImage image);

    /// With every feature of meshes switched on, so that all sets share one compiled kernel.
    PackedScene pack() const;

    /// On every build: the first that disagrees, if any does.
    Agreement shows(Vec3 radiance) const;
};

/// One for each of all_builds(), with the set loaded.
const std::vector<std::unique_ptr<Probe>>& probes_of(const MeshSet& set);

}  // namespace equilux::test
