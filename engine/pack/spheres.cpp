#include <algorithm>
#include <ranges>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

namespace {

constexpr std::size_t wall_limit = 16;

/// Along a Z-order curve, so that neighbours in the BVH share cache lines.
void sort_by_place(std::span<const Sphere*> spheres) {
    Bounds bounds;
    for (const Sphere* sphere : spheres) bounds.include(sphere->centre);
    constexpr int bits = 12;
    const double scale = ((1 << bits) - 1) / (length(bounds.high - bounds.low) + smallest_magnitude);
    std::vector<std::pair<std::uint64_t, const Sphere*>> keyed;
    keyed.reserve(spheres.size());
    for (const Sphere* sphere : spheres) {
        const auto [x, y, z] = (sphere->centre - bounds.low) * scale;
        std::uint64_t key = 0;
        for (int bit = bits - 1; bit >= 0; --bit) {
            for (const double cell : {x, y, z}) key = key << 1 | (static_cast<unsigned>(cell) >> bit & 1);
        }
        keyed.emplace_back(key, sphere);
    }
    std::ranges::sort(keyed);
    std::ranges::copy(std::views::values(keyed), spheres.begin());
}

kernel::CompactMaterial compact(const Material& material, PackedScene& packed) {
    if (!material.emission.is_black()) {
        const kernel::float4 emission = emission_row(material.emission, packed);
        return {emission.x, emission.y, emission.z, kernel::KIND_EMITTER};
    }
    const MaterialKind kind = material.kind;
    const Medium interior = has_interior(kind) ? material.interior : Medium{};
    add_features_of(kind, packed.features);
    packed.features.media |= interior != Medium{};
    const auto [red, green, blue] = material.colour;
    return {red,
            green,
            blue,
            static_cast<int>(kind),
            kind == MaterialKind::Glass ? material.index : material.exponent,
            is_translucent(kind) ? material.transparency : 0,
            interior.scattering,
            absorption_of(interior)};
}

kernel::CompactMaterial leading_to(std::uint32_t record, const Tables& tables) {
    const float glow = records<kernel::Material>(tables.materials)[record].emission.w;
    return {glow, glow, glow, kernel::KIND_RECORD, 0, static_cast<float>(record)};
}

enum class SphereGroup { Lights, Classic, WithSurfaces };

SphereGroup group_of(const Sphere& sphere) {
    return sphere.surface  ? SphereGroup::WithSurfaces
           : emits(sphere) ? SphereGroup::Lights
                           : SphereGroup::Classic;
}

}  // namespace

std::vector<const Sphere*> sphere_packing_order(const Scene& scene, const std::vector<std::uint32_t>& walls) {
    std::vector<const Sphere*> order;
    order.reserve(scene.spheres.size());
    for (const std::uint32_t wall : walls) order.push_back(&scene.spheres[wall]);
    for (const SphereGroup group : {SphereGroup::Lights, SphereGroup::Classic, SphereGroup::WithSurfaces}) {
        const std::size_t start = order.size();
        for (std::uint32_t index = 0; index < scene.spheres.size(); ++index) {
            if (group_of(scene.spheres[index]) == group && std::ranges::find(walls, index) == walls.end()) {
                order.push_back(&scene.spheres[index]);
            }
        }
        if (order.size() - start > kernel::LISTED_LIMIT) sort_by_place(std::span(order).subspan(start));
    }
    return order;
}

std::vector<std::uint32_t> find_walls(const Scene& scene) {
    std::vector<std::uint32_t> walls;
    for (std::uint32_t index = 0; index < scene.spheres.size(); ++index) {
        const Sphere& sphere = scene.spheres[index];
        const Vec3 offset = sphere.centre - scene.camera.eye;
        if (!sphere.surface && dot(offset, offset) < 1.6 * sphere.radius * sphere.radius)
            walls.push_back(index);
    }
    std::ranges::stable_sort(walls, std::greater{},
                             [&](std::uint32_t index) { return scene.spheres[index].radius; });
    walls.resize(std::min(walls.size(), wall_limit));
    return walls;
}

std::vector<Subtree> pack_spheres(const Scene& scene, PackedImages& images, PackedScene& packed,
                                  Tables& tables) {
    const std::vector<const Sphere*> order = sphere_packing_order(scene, packed.walls);
    Features& features = packed.features;
    features.walls = static_cast<int>(packed.walls.size());
    const auto classic_end =
        std::ranges::partition_point(order, [](const Sphere* sphere) { return !sphere->surface; });
    const auto classic = static_cast<int>(classic_end - order.begin());
    const bool has_lone_light = std::count_if(order.begin() + features.walls, classic_end,
                                              [](const Sphere* sphere) { return emits(*sphere); }) == 1;
    features.listed = classic > kernel::LISTED_LIMIT ? features.walls + (has_lone_light ? 1 : 0) : classic;
    features.leaf_spheres = features.listed < std::ssize(order);
    features.sphere_records = classic_end != order.end();
    packed.data.first_with_record = features.sphere_records ? classic : kernel::FIRST_TRIANGLE;
    MaterialPacker packer(packed, tables, images);
    std::map<const Model*, std::uint32_t> surfaces;

    tables.spheres.edit().reserve(order.size());
    tables.sphere_materials.edit().reserve(order.size() * kernel::SPHERE_MATERIAL_ROWS);
    std::vector<Subtree> leaves;
    leaves.reserve(order.size() - features.listed);
    for (const Sphere* sphere : order) {
        const Vec3 centre = sphere->centre - packed.anchor;
        const auto index = static_cast<int>(tables.spheres.size());
        const auto [x, y, z, radius] = tables.spheres.edit().emplace_back(to_float4(centre, sphere->radius));
        const Model* surface = sphere->surface.get();
        if (surface != nullptr && !surfaces.contains(surface))
            surfaces[surface] = packer.add(surface->materials[0], *surface);
        append(tables.sphere_materials, surface != nullptr ? leading_to(surfaces[surface], tables)
                                                           : compact(sphere->material, packed));
        if (index < features.listed) {
            const double power = (length(centre) - sphere->radius) * (length(centre) + sphere->radius);
            packed.data.listed[index] =
                to_float4(centre, index < features.walls ? power : sphere->radius * sphere->radius);
        } else if (surface == nullptr ||
                   (records<kernel::Material>(tables.materials)[surfaces[surface]].surface_flags &
                    kernel::SURFACE_ABSENT) == 0) {
            leaves.push_back(
                single({{x - radius, y - radius, z - radius}, {x + radius, y + radius, z + radius}}, index));
        }
    }
    return leaves;
}

// Guides pay where an ordinary bounce finds little: out in the dark, among a few spheres. In a room, a fog or
// under a sky, the rays that they take from the rest of the scene cost more noise than they save.
void pack_caustic_targets(PackedScene& packed, const Tables& tables) {
    Features& features = packed.features;
    const bool at_most_a_floor =
        features.walls == 0 ||
        (features.walls == 1 && material_of_sphere(tables, 0).kind != kernel::KIND_EMITTER);
    if (features.bvh() || features.sky || features.media || !at_most_a_floor || packed.data.light_count == 0)
        return;

    std::vector<kernel::float4> caustic_targets;
    double area = 0;
    for (int sphere = features.walls; sphere < features.listed; ++sphere) {
        const int kind = material_of_sphere(tables, sphere).kind;
        if (kind != kernel::KIND_EMITTER) area += packed.data.listed[sphere].w;
        if (kind == kernel::KIND_MIRROR || kind == kernel::KIND_GLASS)
            caustic_targets.push_back(packed.data.listed[sphere]);
    }
    std::ranges::stable_sort(caustic_targets, std::greater{}, &kernel::float4::w);
    caustic_targets.resize(std::min<std::size_t>(caustic_targets.size(), kernel::CAUSTIC_TARGET_LIMIT));
    constexpr double largest_share = 0.85;
    for (const kernel::float4& target : caustic_targets) {
        packed.data.caustic_targets[features.caustic_targets++] = target;
        packed.data.caustic_share += static_cast<float>(largest_share * target.w / area);
    }
}

}  // namespace equilux
