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

void pack_material(const Material& material, PackedScene& packed, Tables& tables) {
    if (!material.emission.is_black()) {
        tables.sphere_materials.push_back(emission_row(material.emission, packed));
        tables.sphere_materials.edit().back().w = std::bit_cast<float>(int{kernel::KIND_EMITTER});
        tables.sphere_materials.push_back({});
        return;
    }
    const MaterialKind kind = material.kind;
    const Medium interior = has_interior(kind) ? material.interior : Medium{};
    const Rgb colour = material.colour;
    tables.sphere_materials.push_back(
        {colour.r, colour.g, colour.b, std::bit_cast<float>(static_cast<int>(kind))});
    tables.sphere_materials.push_back({kind == MaterialKind::Glass ? material.index : material.exponent,
                                       is_translucent(kind) ? material.transparency : 0, interior.scattering,
                                       interior.absorption});
    Features& features = packed.features;
    features.mirrors |= kind == MaterialKind::Mirror;
    features.glass |= kind == MaterialKind::Glass;
    features.translucency |= is_translucent(kind);
    features.glossy |= is_glossy(kind);
    features.media |= interior != Medium{};
}

}  // namespace

std::vector<const Sphere*> sphere_packing_order(const Scene& scene, const std::vector<std::uint32_t>& walls) {
    std::vector<const Sphere*> order;
    order.reserve(scene.spheres.size());
    for (const std::uint32_t wall : walls) order.push_back(&scene.spheres[wall]);
    for (const bool lights : {true, false}) {
        const std::size_t start = order.size();
        for (std::uint32_t index = 0; index < scene.spheres.size(); ++index) {
            if (emits(scene.spheres[index]) == lights && std::ranges::find(walls, index) == walls.end()) {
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
        if (dot(offset, offset) < 1.6 * sphere.radius * sphere.radius) walls.push_back(index);
    }
    std::ranges::stable_sort(walls, std::greater{},
                             [&](std::uint32_t index) { return scene.spheres[index].radius; });
    walls.resize(std::min(walls.size(), wall_limit));
    return walls;
}

std::vector<Subtree> pack_spheres(const Scene& scene, PackedScene& packed, Tables& tables) {
    const std::vector<const Sphere*> order = sphere_packing_order(scene, packed.walls);
    Features& features = packed.features;
    features.walls = static_cast<int>(packed.walls.size());
    features.leaf_spheres = order.size() > kernel::LISTED_LIMIT;
    const bool has_lone_light = std::count_if(order.begin() + features.walls, order.end(),
                                              [](const Sphere* sphere) { return emits(*sphere); }) == 1;
    features.listed =
        features.leaf_spheres ? features.walls + (has_lone_light ? 1 : 0) : static_cast<int>(order.size());

    tables.spheres.edit().reserve(order.size());
    tables.sphere_materials.edit().reserve(order.size() * kernel::SPHERE_MATERIAL_ROWS);
    std::vector<Subtree> leaves;
    leaves.reserve(order.size() - features.listed);
    for (const Sphere* sphere : order) {
        const Vec3 centre = sphere->centre - packed.anchor;
        const auto index = static_cast<int>(tables.spheres.size());
        const auto [x, y, z, radius] = tables.spheres.edit().emplace_back(to_float4(centre, sphere->radius));
        pack_material(sphere->material, packed, tables);
        if (index < features.listed) {
            const double power = (length(centre) - sphere->radius) * (length(centre) + sphere->radius);
            packed.data.listed[index] =
                to_float4(centre, index < features.walls ? power : sphere->radius * sphere->radius);
        } else {
            leaves.push_back(
                single({{x - radius, y - radius, z - radius}, {x + radius, y + radius, z + radius}}, index));
        }
    }
    return leaves;
}

}  // namespace equilux
