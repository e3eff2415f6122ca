#pragma once

#include <map>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

/// What an image gives as an emission map.
struct ImageLevels {
    double mean = 0;  ///< Of its channels.
    double peak = 0;
};

/// What is known of a scene's images, by their addresses.
struct PackedImages {
    std::map<const TextureImage*, kernel::uint> first_texels;  ///< Of those that are in the table of texels.
    std::map<const TextureImage*, ImageLevels> levels;
    const TexelPool* pool = nullptr;  ///< The table starts with it.
};

/// Adds the image to the table of texels, unless it is there, and sets deep_textures if it needs that.
kernel::Texture pack_texture(const Texture& texture, const TextureImage& image, PackedImages& images,
                             PackedScene& packed, Tables& tables);

/// The peak of bytes and shorts is taken to be 1.
ImageLevels levels_of(const TextureImage& image, PackedImages& images);

}  // namespace equilux
