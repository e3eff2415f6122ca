#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/scene/camera.hpp"
#include "engine/scene/rgb.hpp"
#include "engine/scene/transform.hpp"

namespace equilux {

using Float2 = std::array<float, 2>;
using Float3 = std::array<float, 3>;
using Float4 = std::array<float, 4>;

inline Vec3 to_vec3(Float3 v) {
    return {v[0], v[1], v[2]};
}
inline Float3 to_float3(Vec3 v) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

/// RGBA bytes as the file holds them, top row first. The texture that uses them decides their colour space.
struct TextureImage {
    int width = 0;
    int height = 0;
    std::vector<std::array<std::uint8_t, 4>> texels;
};

enum class Wrap { Repeat, Clamp, Mirror };

/// A material's use of an image. Coordinates run from (0, 0) at the top left to (1, 1).
struct Texture {
    int image = -1;  ///< Into Model::images; -1 for no texture.
    int uv_set = 0;
    Float3 u_row{1, 0, 0};  ///< The point looked up is (u_row . (u, v, 1), v_row . (u, v, 1)).
    Float3 v_row{0, 1, 0};
    Wrap wrap_u = Wrap::Repeat;
    Wrap wrap_v = Wrap::Repeat;
    bool nearest = false;  ///< Otherwise bilinear.

    explicit operator bool() const { return image >= 0; }
    friend bool operator==(const Texture&, const Texture&) = default;
};

enum class AlphaMode { Opaque, Mask, Blend };

/// glTF's metallic-roughness material, the same from both sides. Each texture multiplies its factor.
/// The defaults are the neutral grey given to faces with no material.
struct MeshMaterial {
    Rgb colour{0.7F, 0.7F, 0.7F};
    Rgb emission;  ///< Unlike a sphere, a glowing triangle also reflects.
    float metallic = 0;
    float roughness = 0.5F;  ///< GGX's alpha is its square.
    float specular = 1;      ///< Weight of a non-metal's reflection; at zero it is purely diffuse.
    float transmission = 0;
    float index = 1.5F;
    bool solid = true;  ///< Transmitted light refracts. Otherwise the surface is a thin sheet.
    AlphaMode alpha_mode = AlphaMode::Opaque;
    float opacity = 1;
    float alpha_cutoff = 0.5F;  ///< A mask is open below this opacity.
    float normal_scale = 1;

    Texture colour_texture;        ///< RGB, sRGB-encoded.
    Texture emission_texture;      ///< RGB, sRGB-encoded.
    Texture transmission_texture;  ///< R, linear.
    Texture roughness_texture;     ///< G, linear.
    Texture metallic_texture;      ///< B, linear.
    Texture opacity_texture;       ///< A, linear.
    Texture normal_texture;        ///< RGB, linear: tangent space, with green towards the image's top.
    Texture specular_texture;      ///< A, linear.

    friend bool operator==(const MeshMaterial&, const MeshMaterial&) = default;
};

struct Triangle {
    std::array<std::uint32_t, 3> corners{};  ///< Anticlockwise from outside, before any transform.
    std::uint32_t material = 0;              ///< Into Model::materials.

    friend bool operator==(const Triangle&, const Triangle&) = default;
};

/// Indexed triangles: one bottom-level BVH. Each attribute is empty, or as long as `positions`.
struct Mesh {
    std::vector<Triangle> triangles;
    std::vector<Float3> positions;
    std::vector<Float3> normals;   ///< Unit, or zero for the face's own.
    std::vector<Float4> tangents;  ///< The last number is the bitangent's sign. Zero: derive it from the uvs.
    std::vector<Float4> colours;   ///< Linear RGBA, multiplying the material's colour and opacity.
    std::array<std::vector<Float2>, 2> uv_sets;
};

struct Instance {
    std::uint32_t mesh = 0;  ///< Into Model::meshes.
    Transform transform;     ///< Invertible; it may mirror.
};

enum class LightKind { Point, Spot, Directional };

struct PunctualLight {
    LightKind kind = LightKind::Point;
    Rgb intensity;  ///< Per steradian, or for a directional light the irradiance.
    Vec3 position;
    Vec3 direction{0, 0, -1};  ///< Unit, the way the light travels.
    float inner_angle = 0;     ///< A spot fades between these two angles from its axis, in radians.
    float outer_angle = 0;
};

struct NamedCamera {
    std::string name;
    Camera camera;
};

/// One glTF or OBJ file, its hierarchy flattened. Every index is in range, every number finite, no mesh
/// empty.
struct Model {
    std::filesystem::path path;  ///< Absolute, so that a saved scene can refer to it.
    std::vector<std::filesystem::path> referenced_files;  ///< Its textures, buffers and MTL files.
    std::vector<Mesh> meshes;
    std::vector<Instance> instances;
    std::vector<MeshMaterial> materials;
    std::vector<TextureImage> images;
    std::vector<PunctualLight> lights;
    std::vector<NamedCamera> cameras;
};

}  // namespace equilux
