#include "engine/pack/packed_scene.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "engine/pack/bvh.hpp"
#include "engine/pack/lights.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr std::size_t wall_limit = 16;
constexpr std::size_t unrolled_limit = kernel::LISTED_LIMIT;

bool emits(const Sphere& sphere) {
    return !sphere.material.emission.is_black();
}

/// The spheres that hold the eye or nearly touch it, for their size.
std::vector<std::uint32_t> find_walls(const Scene& scene) {
    std::vector<std::uint32_t> walls;
    for (std::uint32_t index = 0; index < scene.spheres.size(); ++index) {
        const Sphere& sphere = scene.spheres[index];
        const Vec3 offset = sphere.centre - scene.camera.eye;
        if (dot(offset, offset) < 1.6 * sphere.radius * sphere.radius) walls.push_back(index);
    }
    std::ranges::stable_sort(walls, std::greater{},
                             [&](std::uint32_t index) { return scene.spheres[index].radius; });
    walls.resize(std::min(walls.size(), wall_limit));
    return walls;
}

/// Walls, then lights, then the rest.
std::vector<const Sphere*> packing_order(const Scene& scene, const std::vector<std::uint32_t>& walls) {
    std::vector<const Sphere*> order;
    order.reserve(scene.spheres.size());
    for (const std::uint32_t wall : walls) order.push_back(&scene.spheres[wall]);
    for (const bool lights : {true, false}) {
        for (std::uint32_t index = 0; index < scene.spheres.size(); ++index) {
            if (emits(scene.spheres[index]) == lights && std::ranges::find(walls, index) == walls.end()) {
                order.push_back(&scene.spheres[index]);
            }
        }
    }
    return order;
}

/// Brings the brightest emitter between 1 and 2^17: under the samples' cap, and far above their resolution.
int emission_exponent(const Scene& scene) {
    float brightest = 0;
    for (const Sphere& sphere : scene.spheres) {
        const Rgb emission = sphere.material.emission;
        brightest = std::max({brightest, emission.r, emission.g, emission.b});
    }
    if (brightest == 0) return 0;
    const int exponent = std::ilogb(brightest);
    return exponent - std::clamp(exponent, 0, 16);
}

void pack_material(const Material& material, PackedScene& packed, Tables& tables) {
    if (!material.emission.is_black()) {
        const Vec3 emission{material.emission.r, material.emission.g, material.emission.b};
        tables.materials.push_back(to_row(emission * std::ldexp(1.0, -packed.exponent)));
        tables.materials.back().w = std::bit_cast<float>(int{kernel::KIND_EMITTER});
        tables.materials.push_back({});
        return;
    }
    using enum MaterialKind;
    const MaterialKind kind = material.kind;
    const bool translucent = kind == TranslucentMatte || kind == TranslucentGlossy;
    const Medium interior = translucent || kind == Glass ? material.interior : Medium{};
    const Rgb colour = material.colour;
    tables.materials.push_back({colour.r, colour.g, colour.b, std::bit_cast<float>(static_cast<int>(kind))});
    tables.materials.push_back({kind == Glass ? material.index : material.exponent,
                                translucent ? material.transparency : 0, interior.scattering,
                                interior.absorption});
    Features& features = packed.features;
    features.mirrors |= kind == Mirror;
    features.glass |= kind == Glass;
    features.translucency |= translucent;
    features.glossy |= kind == Glossy || kind == TranslucentGlossy;
    features.media |= interior != Medium{};
}

void pack_bvh(PackedScene& packed, Tables& tables) {
    std::vector<BvhLeaf> leaves;
    leaves.reserve(tables.spheres.size());
    for (auto index = static_cast<std::size_t>(packed.features.listed); index < tables.spheres.size();
         ++index) {
        const auto [x, y, z, radius] = tables.spheres[index];
        leaves.push_back({{x - radius, y - radius, z - radius},
                          {x + radius, y + radius, z + radius},
                          ~static_cast<std::int32_t>(index)});
    }
    packed.view.root = static_cast<kernel::uint>(build_bvh(leaves, tables.nodes));
}

bool holds(const Sphere& sphere, Vec3 centre, double radius) {
    return length(centre - sphere.centre) + radius < sphere.radius;
}

/// Sets what depends on the camera, the depth and the lighting model.
void pack_view(const Scene& scene, PackedScene& packed) {
    constexpr double span = std::numbers::pi / 4;
    constexpr double head_start = 0.1;
    const Vec3 eye = scene.camera.eye;
    const Vec3 forward = unit(scene.camera.target - eye);
    const Vec3 right = forward.x == 0 && forward.z == 0 ? Vec3{1, 0, 0} : unit(cross(forward, {0, 1, 0}));
    const Vec3 above = cross(right, forward);
    kernel::View& view = packed.view;
    view.eye = to_row(eye - packed.anchor, head_start);
    view.corner = to_row(forward - (right + above) * (span / 2));
    view.across = to_row(right * span);
    view.up = to_row(above * span);
    view.segment_limit = scene.max_depth + 1;
    view.classic = scene.lighting == Lighting::Classic ? 1 : 0;

    const double ray_starts_within = 5 * head_start;
    std::vector<const Sphere*> lights;
    for (const Sphere& sphere : scene.spheres) {
        if (emits(sphere)) lights.push_back(&sphere);
    }
    view.samples_every_light =
        lights.size() == view.light_count && std::ranges::none_of(lights, [&](const Sphere* light) {
            return holds(*light, eye, -ray_starts_within);
        });
    // Paths never leave an opaque sphere that they start in, so it cannot hide a light that is in there too.
    view.walls_cast_shadows = std::ranges::any_of(packed.walls, [&](std::uint32_t index) {
        const Sphere& wall = scene.spheres[index];
        const bool opaque =
            wall.material.kind == MaterialKind::Matte || wall.material.kind == MaterialKind::Mirror;
        return !opaque || !holds(wall, eye, ray_starts_within) ||
               std::ranges::any_of(lights, [&](const Sphere* light) {
                   return light != &wall && !holds(wall, light->centre, light->radius);
               });
    });
}

}  // namespace

std::string Features::definitions() const {
    return fmt::format(
        "-DWALL_COUNT={} -DLISTED_COUNT={} -DLONE_LIGHT={} -DGUIDE_COUNT={} -DHAS_BVH={:d} "
        "-DHAS_MIRRORS={:d} "
        "-DHAS_GLASS={:d} -DHAS_TRANSLUCENCY={:d} -DHAS_GLOSSY={:d} -DHAS_MEDIA={:d}",
        walls, listed, lone_light, guides, bvh, mirrors, glass, translucency, glossy, media);
}

kernel::View PackedScene::view_for(int width, int height) const {
    const double aspect = static_cast<double>(width) / height;
    kernel::View result = view;
    result.corner = to_row(to_vec3(view.corner) - to_vec3(view.across) * ((aspect - 1) / 2));
    result.across = to_row(to_vec3(view.across) * aspect);
    return result;
}

PackedScene pack_scene(const Scene& scene, const PackOptions& options) {
    const PackedScene* before_edit = options.before_edit;
    PackedScene packed;
    packed.anchor = scene.camera.eye;
    packed.exponent = emission_exponent(scene);
    const std::size_t count = scene.spheres.size();
    const bool same_spheres =
        before_edit != nullptr && count > 0 && before_edit->tables->spheres.size() == count;
    packed.walls = same_spheres ? before_edit->walls : find_walls(scene);
    const std::vector<const Sphere*> order = packing_order(scene, packed.walls);

    Features& features = packed.features;
    features.walls = static_cast<int>(packed.walls.size());
    features.bvh = count > unrolled_limit;
    const bool has_lone_light = std::count_if(order.begin() + features.walls, order.end(),
                                              [](const Sphere* sphere) { return emits(*sphere); }) == 1;
    features.listed = features.bvh ? features.walls + (has_lone_light ? 1 : 0) : static_cast<int>(count);
    features.media = scene.medium != Medium{};
    packed.view.scattering = scene.medium.scattering;
    packed.view.absorption = scene.medium.absorption;

    const auto tables = std::make_shared<Tables>();
    tables->spheres.reserve(count);
    tables->materials.reserve(count * kernel::MATERIAL_ROWS);
    for (const Sphere* sphere : order) {
        const Vec3 centre = sphere->centre - packed.anchor;
        const double radius = sphere->radius;
        const auto index = static_cast<int>(tables->spheres.size());
        if (index < features.listed) {
            const double power = (length(centre) - radius) * (length(centre) + radius);
            packed.view.listed[index] = to_row(centre, index < features.walls ? power : radius * radius);
        }
        tables->spheres.push_back(to_row(centre, radius));
        pack_material(sphere->material, packed, *tables);
    }
    pack_lights(packed, *tables);
    if (features.bvh) pack_bvh(packed, *tables);

    // OpenCL has no empty buffers, and lanes that missed read the first sphere.
    if (count == 0) *tables = {.spheres{{}}, .materials{{}, {}}};
    if (tables->lights.empty()) tables->lights.emplace_back();
    if (tables->nodes.empty()) tables->nodes.emplace_back();
    packed.tables = tables;
    pack_view(scene, packed);
    return packed;
}

PackedScene repack_view(const Scene& scene, const PackedScene& packed) {
    // Precision is spent around the anchor, so it follows an eye that has moved far for what it looks at.
    const double range = length(scene.camera.target - scene.camera.eye);
    if (length(scene.camera.eye - packed.anchor) > 64 * range)
        return pack_scene(scene, {&packed, packed.features.channels == 10});
    PackedScene result = packed;
    pack_view(scene, result);
    return result;
}

}  // namespace equilux
