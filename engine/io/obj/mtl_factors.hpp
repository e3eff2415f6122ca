#pragma once

#include "engine/io/obj/mtl_library.hpp"

namespace equilux {

/// A definition's numbers, fitted to the metallic-roughness material.
MeshMaterial mtl_factors(const MtlDefinition& source);

/// Phong has no metals, so one is written as a highlight with nothing beneath it.
bool takes_colour_from_ks(const MtlDefinition& source);

/// The roughness whose highlight is as wide as a Phong lobe's.
float phong_roughness(float exponent);

/// Exporters write Ks 0.5 for an ordinary non-metal, whose weight is 1.
float specular_weight(float ks);

}  // namespace equilux
