#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/scene/animation.hpp"
#include "engine/scene/camera.hpp"
#include "engine/scene/lamp.hpp"
#include "engine/scene/material.hpp"
#include "engine/scene/node.hpp"
#include "engine/scene/rgb.hpp"
#include "engine/scene/shared_list.hpp"
#include "engine/scene/transform.hpp"
#include "engine/scene/voxel_grid.hpp"

namespace equilux {

using Float2 = std::array<float, 2>;
using Float4 = std::array<float, 4>;

inline Vec3 to_vec3(Float3 v) {
    return {v[0], v[1], v[2]};
}
inline Float3 to_float3(Vec3 v) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

struct Triangle {
    std::array<std::uint32_t, 3> corners{};  ///< Anticlockwise from outside, before any transform.
    std::uint32_t material = 0;              ///< Into Model::materials.

    friend bool operator==(const Triangle&, const Triangle&) = default;
};

/// Four of the joints that move a vertex. One that its skin does not have counts for nothing.
struct Influences {
    std::array<std::uint16_t, 4> joints{};
    Float4 weights{};
};

/// Offsets for each vertex. Each list may be empty.
struct MorphTarget {
    std::vector<Float3> positions, normals, tangents;
};

/// How finely a mesh is split before a graph displaces it.
struct Dicing {
    Vec3 eye;           ///< In the scene's space.
    double angle = 0;   ///< That an edge may span from there, in radians.
    double length = 0;  ///< That it may have besides.
    int levels = 0;     ///< The most times that it is halved.
    Vec3 forward;       ///< With the cosine, a cone from the eye that holds the view.
    double least_cosine = -1;
    double outside_scale = 1;  ///< How much longer an edge may be out of view.

    friend bool operator==(const Dicing&, const Dicing&) = default;
};

/// What a mesh's Triangles stand for: see engine/scene/shapes.hpp.
enum class MeshShape { Triangles, Curves, Points };

/// A deforming mesh at one moment.
struct MeshKey {
    std::vector<Float3> positions, normals;  ///< As long as the mesh's own.
};

/// Indexed triangles. Each attribute is empty, or as long as `positions`.
struct Mesh {
    std::vector<Triangle> triangles;
    std::vector<Float3> positions;
    std::vector<Float3> normals;   ///< Unit, or zero for the face's own.
    std::vector<Float4> tangents;  ///< The last number is the bitangent's sign. Zero: derive it from the uvs.
    std::vector<Float4> colours;   ///< Linear RGBA, multiplying the material's colour and opacity.
    std::array<std::vector<Float2>, 2> uv_sets;
    std::string name;
    std::vector<std::vector<Influences>> influences;  ///< Any number of sets, none of them empty.
    std::vector<MorphTarget> morph_targets;
    /// For each triangle, if any does: whether another lies just behind it, and faces the other way. No ray
    /// then meets its back.
    std::vector<std::uint8_t> back_to_back;
    std::vector<Attribute> attributes;
    Dicing dicing;

    MeshShape shape = MeshShape::Triangles;
    std::vector<float> radii;  ///< Of each vertex of curves or points.
    /// None, or two or more, evenly spaced from when the shutter opens to when it closes.
    std::vector<MeshKey> keys;
    std::vector<std::shared_ptr<const VoxelGrid>> grids;  ///< That its medium reads by name.
    bool medium_scales = false;  ///< Its medium's rates are per unit of its own length, and not the world's.
};

struct Instance {
    std::uint32_t mesh = 0;  ///< Into Model::meshes.
    Transform transform;     ///< Invertible; it may mirror.
    int node = -1;           ///< The node that it comes from.
    std::uint32_t copy = 0;  ///< Which of that node's copies it is.
};

struct NamedCamera {
    std::string name;
    Camera camera;
    double aspect = 0;  ///< Width over height, or zero if the file leaves it open.
};

/// A camera that looks along its node's -z. Its own eye, target and up are not used.
struct NodeCamera {
    std::string name;
    Camera camera;
    double target_distance = 0;  ///< Zero stands for one unit.
    double aspect = 0;
};

/// One model file. Every index is in range, every number finite, no mesh empty. A copy shares the meshes and
/// images, so it is cheap.
struct Model {
    std::filesystem::path path;  ///< Absolute, so that a saved scene can refer to it.
    std::vector<std::filesystem::path> referenced_files;  ///< Its textures, buffers and MTL files.
    std::string variant;         ///< Of its materials, as it was asked for; empty for the usual ones.
    double metres_per_unit = 0;  ///< Zero if its format has no unit.
    /// Its lamps are those of a modelling program's viewport, which always come with some ambient light.
    bool has_viewport_lamps = false;
    SharedList<Mesh> meshes;
    std::vector<MeshMaterial> materials;
    SharedList<TextureImage> images;

    std::vector<Node> nodes;
    /// Unless it is 0, the nodes from this one on are parts: each holds those of its parent's faces that have
    /// one material, and has its parent's name.
    std::size_t first_part = 0;
    SharedList<Skin> skins;
    std::vector<SceneLamp> node_lights;  ///< Each is at its node, and shines along the node's -z.
    std::vector<NodeCamera> node_cameras;
    SharedList<Animation> animations;

    // What is rendered. flatten() works these out from the nodes.
    std::vector<Instance> instances;
    std::vector<SceneLamp> lights;
    std::vector<NamedCamera> cameras;
    std::vector<Pose> poses;  ///< Of the last meshes, which flatten() made.
};

}  // namespace equilux
