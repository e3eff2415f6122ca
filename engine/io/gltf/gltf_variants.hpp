#pragma once

#include "engine/io/gltf/gltf_file.hpp"

namespace equilux {

/// The index of the KHR_materials_variants variant that the import asks for, or -1 if it asks for none.
/// Throws InputError, listing the file's variants, if there is no such one.
int chosen_variant(const GltfFile& file);

/// The primitive's material in that variant, or -1 for none.
int material_in_variant(const tinygltf::Primitive& primitive, int variant);

}  // namespace equilux
