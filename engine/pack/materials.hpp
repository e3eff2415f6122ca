#pragma once

#include <map>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

/// Packs triangles' materials, and each image that they use once.
class MaterialPacker {
public:
    MaterialPacker(PackedScene& packed, Tables& tables) : packed_(packed), tables_(tables) {}

    /// Returns its index. The emission's w is its mean brightness, texture included.
    std::uint32_t add(const MeshMaterial& material, const Model& model);

private:
    kernel::Texture pack_texture(const Texture& texture, const TextureImage& image);

    PackedScene& packed_;
    Tables& tables_;
    std::map<const TextureImage*, kernel::uint> first_texels_;
};

}  // namespace equilux
