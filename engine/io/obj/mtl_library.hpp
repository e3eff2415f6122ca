#pragma once

#include <filesystem>
#include <vector>

#include <tiny_obj_loader.h>

#include "engine/scene/model.hpp"

namespace equilux {

/// Stands for `Pr 0`, because tinyobjloader gives 0 when there is no such line.
inline constexpr float stated_zero = 1e-6F;

/// One `newmtl` of an MTL file.
struct MtlDefinition {
    tinyobj::material_t source;
    std::filesystem::path library;
    bool from_blender = false;

    /// Its numbers, fitted to the metallic-roughness material.
    MeshMaterial factors() const;
    /// Phong has no metals, so one is written as a highlight with nothing beneath it.
    bool takes_colour_from_ks() const;
};

/// Throws InputError for a number that cannot be read.
std::vector<MtlDefinition> read_mtl_library(const std::filesystem::path& path);

/// The roughness whose highlight is as wide as a Phong lobe's.
float phong_roughness(float exponent);

/// Exporters write Ks 0.5 for an ordinary non-metal, whose weight is 1.
float specular_weight(float ks);

}  // namespace equilux
