#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/base/vec3.hpp"
#include "engine/scene/camera.hpp"
#include "engine/scene/environment.hpp"
#include "engine/scene/model.hpp"
#include "engine/scene/motion.hpp"
#include "engine/scene/path_limits.hpp"
#include "engine/scene/rgb.hpp"
#include "engine/scene/sensor.hpp"

namespace equilux {

inline constexpr std::size_t sphere_limit = 16'000'000;
inline constexpr std::size_t triangle_limit = 100'000'000;  ///< A repeated mesh counts once.

/// The kernels square lengths in single precision, whose range ends near 1e-38 and 1e38.
inline constexpr double largest_magnitude = 1e15;
inline constexpr double smallest_magnitude = 1e-15;

/// As OCLToys states fog, in rates per unit of distance. It also absorbs as much as it scatters, on top of
/// these.
struct Medium {
    float scattering = 0;
    float absorption = 0;

    friend bool operator==(const Medium&, const Medium&) = default;
};

/// Numbered as in the extended .scn dialect.
enum class MaterialKind { Matte, Mirror, Glass, TranslucentMatte, Glossy, TranslucentGlossy };

constexpr bool is_glossy(MaterialKind kind) {
    return kind == MaterialKind::Glossy || kind == MaterialKind::TranslucentGlossy;
}

constexpr bool is_translucent(MaterialKind kind) {
    return kind == MaterialKind::TranslucentMatte || kind == MaterialKind::TranslucentGlossy;
}

constexpr bool has_interior(MaterialKind kind) {
    return kind == MaterialKind::Glass || is_translucent(kind);
}

struct Material {
    MaterialKind kind = MaterialKind::Matte;
    Rgb colour;
    Rgb emission;            ///< Unless black, the surface ends every path that reaches it.
    float index = 1.5F;      ///< Glass.
    float exponent = 1;      ///< The glossy kinds.
    float transparency = 0;  ///< The translucent kinds.
    Medium interior;         ///< Glass and the translucent kinds.

    friend bool operator==(const Material&, const Material&) = default;
};

struct Sphere {
    Vec3 centre;
    double radius = 1;
    Material material;
    /// Replaces `material`, unless it is null. It holds one material, its images and their files, and no
    /// meshes.
    std::shared_ptr<const Model> surface;

    Rgb emission() const { return surface ? surface->materials[0].emission : material.emission; }
    bool glows() const { return surface ? surface->materials[0].glows() : !material.emission.is_black(); }
    friend bool operator==(const Sphere&, const Sphere&) = default;
};

/// A model in a scene. Scenes share models, so copying is cheap; they compare by address.
struct PlacedModel {
    std::shared_ptr<const Model> model;
    Placement placement;  ///< Applies to the model's instances and lights.
    /// Replaces all of the model's own. It is opaque and has no textures.
    std::optional<MeshMaterial> material;

    friend bool operator==(const PlacedModel&, const PlacedModel&) = default;
};

/// A level floor that catches shadows and reflections.
struct Ground {
    Vec3 centre;
    double half_width = 1;

    friend bool operator==(const Ground&, const Ground&) = default;
};

/// Lights whose sum is a pass.
struct LightGroup {
    /// By the names of names.hpp. Each brings its lamps, all of it that glows, and its descendants.
    std::vector<std::string> objects;
    std::vector<std::string> nodes;           ///< The same by a file's own names, which instances share.
    std::vector<std::size_t> lamps, spheres;  ///< Into the scene's.
    bool has_environment = false;             ///< And with it the atmosphere.

    friend bool operator==(const LightGroup&, const LightGroup&) = default;
};

enum class Lighting { Classic, Physical };

struct Scene {
    Camera camera;
    int max_depth = 6;  ///< A path has at most this many segments, plus one.
    /// After it has scattered in media once more than this, a path only finds light. So 0 is single
    /// scattering.
    int max_medium_bounces = depth_limit;
    Lighting lighting = Lighting::Classic;
    Medium medium;  ///< Fills the space outside the spheres.
    std::vector<Sphere> spheres;
    std::vector<PlacedModel> models;
    Environment environment;
    std::shared_ptr<const Motion>
        motion;                    ///< Of one frame, as scene_at() made it. Null if nothing is blurred.
    std::vector<SceneLamp> lamps;  ///< Besides those of the models.
    std::optional<Ground> ground;
    /// Its medium fills all of space, on top of `medium` and of the shapes' own. Nothing else of it counts.
    std::optional<MeshMaterial> atmosphere;
    bool transparent_glass = false;  ///< A transparent background also shows through glass.

    // These three trade a little bias for less noise.
    double clamp = 0;         ///< The most radiance that indirect light may add to a sample; 0 for no limit.
    bool regularise = false;  ///< Lobes get rougher after a diffuse bounce.
    PathLimits limits;
    Sensor sensor;
    std::map<std::string, LightGroup> light_groups;

    friend bool operator==(const Scene&, const Scene&) = default;
};

bool has_sphere_surfaces(const Scene& scene);

/// Whether any material of a model, of a sphere or of the atmosphere passes the test, used or not.
bool any_material(const Scene& scene, bool (*test)(const MeshMaterial&));

/// Whether anything emits: a sphere, a triangle, a punctual light or the environment.
bool has_light(const Scene& scene);

/// Digests of what a scene was made from. Unlike those of the scene itself, they outlast a change in a
/// reader.
struct SceneSources {
    std::uint64_t files = 0;    ///< Of their bytes; 0 if they are not known.
    std::uint64_t options = 0;  ///< 0 if the scene may have been edited since it was read.

    friend bool operator==(const SceneSources&, const SceneSources&) = default;
};

/// Each once, in an order that depends on nothing but the scene.
std::vector<const ShaderGraph*> graphs_of(const Scene& scene);

/// The models, textures and panorama that the scene was made from.
std::vector<std::filesystem::path> source_files(const Scene& scene);

}  // namespace equilux
