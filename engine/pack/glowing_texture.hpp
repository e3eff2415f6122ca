#pragma once

#include <array>
#include <vector>

#include "engine/pack/packed_scene.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

/// Where a triangle's light comes from, as kernels/light/glow_map.cl reads it.
struct GlowMap {
    double mean = 0;  ///< Its brightness over the whole triangle.
    int side = 0;     ///< 0 if the light is so even that it needs no map.
    std::vector<float> totals;
};

/// The part of its emission's texture that a triangle shows.
class GlowingTexture {
public:
    GlowingTexture(const kernel::Triangle& triangle, const Tables& tables);

    /// The mean brightness, from a few hundred texels at most.
    double rough_mean() const;
    /// How many texels map() reads, or 0 if the triangle is so small that rough_mean() has seen them all.
    double texels_to_map() const;
    GlowMap map() const;

private:
    /// Along one of the texture's axes.
    struct Place {
        int tile = 0;       ///< Its column or its row.
        double within = 0;  ///< From 0 to 1, or negative where the image is clipped.
    };

    /// From a place in texels.
    Place column_at(double x) const;
    Place row_at(double y) const;
    double brightness_of(Place column, Place row) const;
    double texels_across() const;
    Bounds texel_bounds() const;

    const kernel::Material& material_;
    const kernel::Texture& texture_;
    TexelGrid image_;              // of a set of tiles, its directory and its greatest size
    std::array<Vec3, 3> corners_;  // in texels
};

}  // namespace equilux
