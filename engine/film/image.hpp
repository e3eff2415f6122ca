#pragma once

#include <optional>
#include <vector>

#include "engine/film/camera_matrices.hpp"

namespace equilux {

/// Linear radiance. Rows run from the bottom up, and a pixel's channels lie together, colour first.
struct Image {
    /// Where each layer starts in a pixel. Colour is premultiplied by alpha; normals run from -1 to 1.
    static constexpr int alpha = 3, albedo = 4, normal = 7;

    int width = 0, height = 0;
    int channels = 3;  ///< 4 with alpha; 10 with albedo and normal too.
    std::vector<float> values;
    std::optional<CameraMatrices> camera;  ///< An EXR records it.

    bool has_passes() const { return channels > albedo; }
    /// Layers bring an alpha channel with them, which counts only if something shows through.
    bool is_transparent() const;
};

/// The colour, with its alpha if it is transparent.
Image without_passes(Image image);

}  // namespace equilux
