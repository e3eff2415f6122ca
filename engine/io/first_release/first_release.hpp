#pragma once

// What is needed to load a scene exactly as release 0.1 did, beyond the few places where the readers ask
// Import::as_first_released(). It serves only to recognise version 1 checkpoints, so none of it may change.

#include <string_view>

#include "engine/io/import.hpp"

namespace equilux::first_release {

/// A model with no nodes, no poses, and only the material parameters of that release.
Model read_gltf(Import& import);

/// A valid number of an OBJ file, summed digit by digit as tinyobjloader did. Where the number lies halfway
/// between two floats, that may round the other way than an exact conversion.
float obj_number(std::string_view word);

/// Whether a scene that is just one model was given the built-in sky.
bool needs_sky(const Scene& scene);

}  // namespace equilux::first_release
