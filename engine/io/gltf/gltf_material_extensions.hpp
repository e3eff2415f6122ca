#pragma once

#include <functional>

#include "engine/io/gltf/gltf_file.hpp"

namespace equilux {

/// Gives the Texture for a textureInfo object, or none if that is null.
using TextureReader = std::function<Texture(const tinygltf::Value& info)>;

/// Reads the KHR_materials extensions into a material whose core properties have been read.
void read_material_extensions(const GltfFile& file, const tinygltf::Material& source,
                              const TextureReader& read_texture, MeshMaterial& material);

}  // namespace equilux
