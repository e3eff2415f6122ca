#pragma once

#include <map>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

/// What is known of the images that are already in the table of texels.
struct PackedImages {
    std::map<const TextureImage*, kernel::uint> first_texels;
    std::map<const TextureImage*, double> mean_levels;
    const TexelPool* pool = nullptr;  ///< The table starts with it.
};

/// Packs materials as records, and each image that they use once.
class MaterialPacker {
public:
    MaterialPacker(PackedScene& packed, Tables& tables, PackedImages& images)
        : packed_(packed), tables_(tables), images_(images) {}

    /// Returns its index. The emission's w is its mean brightness, texture included.
    std::uint32_t add(const MeshMaterial& material, const Model& model);

private:
    /// Adds the image to the table, unless it is there.
    kernel::uint first_texel(const TextureImage& image);
    kernel::Texture pack_texture(const Texture& texture, const TextureImage& image);

    PackedScene& packed_;
    Tables& tables_;
    PackedImages& images_;
};

void add_features_of(MaterialKind kind, Features& features);

/// The map whose coordinates the material's tangents follow, or null if it needs none.
const Texture* tangent_map(const MeshMaterial& material);

/// Whether light may pass through it by a delta lobe.
bool is_clear(const MeshMaterial& material);

}  // namespace equilux
