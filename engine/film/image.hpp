#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/vec3.hpp"

namespace equilux {

/// The camera's space is glTF's: +x is to the right, +y is up, and the view is along -z.
struct CameraMatrices {
    Matrix4 camera_to_world{}, world_to_camera{};
    /// These give (x w, y w, depth, w), where x and y count pixels from the picture's top left corner and the
    /// depth is along the view.
    Matrix4 camera_to_pixel{}, world_to_pixel{};
};

/// A pass that was asked for by name, laid out as an Image's values are.
struct ImagePass {
    std::vector<std::string> channel_names;  ///< As in an EXR.
    std::vector<float> values;
    std::map<std::string, std::string> attributes;  ///< For an EXR's header.
};

/// Linear radiance. Rows run from the bottom up, and a pixel's channels lie together, colour first.
struct Image {
    /// Where each layer starts in a pixel. Colour is premultiplied by alpha; normals run from -1 to 1.
    static constexpr int alpha = 3, albedo = 4, normal = 7;

    int width = 0, height = 0;
    int channels = 3;  ///< 4 with alpha; more with the film's passes, which kernels/passes.h lists.
    std::vector<float> values;
    std::optional<CameraMatrices> camera;  ///< An EXR records it.
    std::map<std::string, ImagePass> passes;
    std::optional<std::uint64_t> stamp;  ///< Every format records it: see stamp.hpp.

    bool has_passes() const { return channels > albedo; }
    /// For a loop over its pixels.
    std::size_t threads_worth() const { return values.size() >> 18; }
    /// Layers bring an alpha channel with them, which counts only if something shows through.
    bool is_transparent() const;
};

/// How a transparent picture shows what a shadow catcher has caught. Cycles' is grey, or else a pass apart.
enum class CaughtShadows { Coloured, Grey, Apart };

/// The colour, with its alpha if it is transparent, and none of the film's other channels.
Image without_passes(Image image);

}  // namespace equilux
