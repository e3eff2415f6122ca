#pragma once

#include <tuple>

#include "engine/pack/textures.hpp"

namespace equilux {

/// Packs materials as records, and each image that they use once.
class MaterialPacker {
public:
    MaterialPacker(PackedScene& packed, Tables& tables, PackedImages& images)
        : packed_(packed), tables_(tables), images_(images) {}

    /// Returns its index. The emission's w is its mean brightness, texture included.
    std::uint32_t add(const MeshMaterial& material, const Model& model);

private:
    kernel::Material record_of(const MeshMaterial& material, const Model& model);

    std::map<const ShaderGraph*, std::tuple<kernel::uint, kernel::uint, kernel::uint>> programs_;
    PackedScene& packed_;
    Tables& tables_;
    PackedImages& images_;
};

void add_features_of(MaterialKind kind, Features& features);

/// The map whose coordinates the material's tangents follow, or null if it needs none.
const Texture* tangent_map(const MeshMaterial& material);

/// The SURFACE_ flags of the rays that pass it by.
int visibility_flags(const MeshMaterial& material);

bool has_subsurface(const MeshMaterial& material);

/// Whether light may pass through it by a delta lobe.
bool is_clear(const MeshMaterial& material);

}  // namespace equilux
