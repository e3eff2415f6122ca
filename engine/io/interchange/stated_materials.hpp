#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "engine/io/images/image_set.hpp"

// Materials as FBX and COLLADA files state them, on their way to being MeshMaterials.

namespace equilux {

struct StatedMap {
    ImageSource image;  ///< With no name if there is no map.
    Texture texture;    ///< All but its image and its set.
    std::string uv_set;

    explicit operator bool() const { return !image.name.empty(); }
    /// From coordinates to the image. Both have v from the bottom.
    void set_transform(const Transform& transform);
};

struct StatedMaterial {
    enum class Channel {
        Alpha,
        Brightness,
        Either,  ///< Alpha if the image has any. Otherwise brightness, unless it is the colour map too.
    };

    MeshMaterial factors;  ///< A map replaces its number.
    StatedMap colour, emission, roughness, metallic, specular, transmission, opacity, bumps;
    float colour_map_factor = 1, emission_map_factor = 1, opacity_map_factor = 1;
    bool roughness_map_is_glossiness = false;
    Channel opacity_channel = Channel::Either;
    bool opacity_map_is_transparency = false;
    bool states_opacity = false;  ///< Otherwise the colour map's alpha is its opacity.

    std::array<StatedMap*, 8> maps() {
        return {&colour, &emission, &roughness, &metallic, &specular, &transmission, &opacity, &bumps};
    }

    /// A map in the place of a Phong exponent is a glossiness, unless its name says that it is a roughness.
    void set_exponent_map(StatedMap map);
};

/// The names of the sets of texture coordinates that a material's sets 0 and 1 stand for.
using UvSetNames = std::vector<std::string>;

/// Appends the materials to the model's, with their images.
std::vector<UvSetNames> add_stated_materials(std::span<const StatedMaterial> materials, Import& import,
                                             Model& model);

/// With the weights that COLLADA 1.4.1 gives for transparency.
inline double luminance(Vec3 colour) {
    return dot(colour, {0.212671, 0.715160, 0.072169});
}

/// For a file's numbers, which may be anything.
inline float within(double value, double most = 1) {
    return std::isnan(value) ? 0 : clamped(value, 0, most);
}

inline Rgb within(Vec3 colour, double most = 1) {
    return {within(colour.x, most), within(colour.y, most), within(colour.z, most)};
}

}  // namespace equilux
