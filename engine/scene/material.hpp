#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "engine/scene/light_rules.hpp"
#include "engine/scene/rgb.hpp"
#include "engine/scene/texture_image.hpp"
#include "kernels/material/parameters.h"

namespace equilux {

using Float3 = std::array<float, 3>;

/// With Clip, an image is surrounded by transparent black.
enum class Wrap { Repeat, Clamp, Mirror, Clip };

/// Cubic is the B-spline, which blurs a little and has no creases.
enum class TextureFilter { Bilinear, Nearest, Cubic };

/// A material's use of an image. Coordinates run from (0, 0) at the top left to (1, 1).
struct Texture {
    int image = -1;  ///< Into Model::images; -1 for no texture.
    int uv_set = 0;
    Float3 u_row{1, 0, 0};  ///< The point looked up is (u_row . (u, v, 1), v_row . (u, v, 1)).
    Float3 v_row{0, 1, 0};
    Wrap wrap_u = Wrap::Repeat;
    Wrap wrap_v = Wrap::Repeat;
    TextureFilter filter = TextureFilter::Bilinear;

    /// As KHR_texture_transform: scaled, turned by `angle` radians, and then moved.
    void transform(std::array<float, 2> offset, double angle, std::array<float, 2> scale) {
        const auto cosine = static_cast<float>(std::cos(angle)), sine = static_cast<float>(std::sin(angle));
        u_row = {cosine * scale[0], sine * scale[1], offset[0]};
        v_row = {-sine * scale[0], cosine * scale[1], offset[1]};
    }

    explicit operator bool() const { return image >= 0; }
    friend bool operator==(const Texture&, const Texture&) = default;
};

struct ShaderGraph;

enum class AlphaMode { Opaque, Mask, Blend };

/// Which program shades a material: glTF's layers, or one of the kinds that MaterialKind lists, in its order.
enum class MaterialProgram { Layered, Matte, Mirror, Glass, TranslucentMatte, Glossy, TranslucentGlossy };

/// The type of each kind of parameter.
namespace parameter_kinds {
using Colour = Rgb;
using Number = float;
using Switch = bool;
using Mode = AlphaMode;
using Program = MaterialProgram;

/// A colour is a grey.
template <typename Kind>
constexpr Kind from_number(float value) {
    if constexpr (std::is_same_v<Kind, Colour>) {
        return {value, value, value};
    } else {
        return static_cast<Kind>(value);
    }
}
}  // namespace parameter_kinds

/// glTF's material with its extensions. It has a member for each parameter in kernels/material/parameters.h,
/// and a NAME_texture for each map. The defaults are the neutral grey given to faces with no material.
struct MeshMaterial {
#define DECLARE(Kind, member, usual, ...) \
    parameter_kinds::Kind member = parameter_kinds::from_number<parameter_kinds::Kind>(float{usual});
    MATERIAL_PARAMETERS(DECLARE)
#undef DECLARE
#define DECLARE(map, ...) Texture map##_texture;
    MATERIAL_MAPS(DECLARE)
#undef DECLARE
    std::string name;
    /// Unless it is null, it shades the surface. Only the attenuation, which rays see it, and unless the
    /// graph has a volume the medium, still count.
    std::shared_ptr<const ShaderGraph> graph;
    Links links;

    bool glows() const;
    /// Whether a medium fills the shape, by its graph or else by its parameters.
    bool has_medium() const { return medium > 0 || volume_graph() != nullptr; }
    bool medium_glows() const;
    /// Rays never meet its shape, which only holds a medium.
    bool has_no_surface() const;
    /// Its graph, if that has a volume.
    const ShaderGraph* volume_graph() const;
    /// Whether they look the same, whatever their names.
    friend bool operator==(const MeshMaterial& one, const MeshMaterial& other);
};

}  // namespace equilux
