#include "engine/pack/lights.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

double brightness(const Tables& tables, std::size_t sphere) {
    const kernel::Row colour = colour_row(tables, sphere);
    return (static_cast<double>(colour.x) + colour.y + colour.z) / 3;
}

/// The squared sine of a sphere's angular radius, at a squared distance from its centre.
double apparent_size(kernel::Row sphere, double distance_squared) {
    const double radius_squared = static_cast<double>(sphere.w) * sphere.w;
    return radius_squared / std::max(radius_squared, distance_squared);
}

double distance_squared(Vec3 a, Vec3 b) {
    return dot(a - b, a - b);
}

/// Each light's likely contribution: its brightness times its size as the scene's objects see it.
std::vector<double> light_weights(const Tables& tables, std::size_t walls,
                                  std::span<const std::uint32_t> lights) {
    Vec3 sum;  // the eye, at the origin, counts as one of the objects
    double squares = 0, count = 1;
    for (std::size_t sphere = walls; sphere < tables.spheres.size(); ++sphere) {
        if (kind_of(tables, sphere) == kernel::KIND_EMITTER) continue;
        const Vec3 centre = to_vec3(tables.spheres[sphere]);
        sum = sum + centre;
        squares += dot(centre, centre);
        ++count;
    }
    const Vec3 middle = sum * (1 / count);
    const double spread = std::max(0.0, squares / count - dot(middle, middle));

    std::vector<double> weights;
    for (const std::uint32_t light : lights) {
        const kernel::Row sphere = tables.spheres[light];
        weights.push_back(brightness(tables, light) *
                          apparent_size(sphere, distance_squared(to_vec3(sphere), middle) + spread));
    }
    // A dim lamp may be all that lights its own corner, so none is starved.
    const double floor =
        0.1 * std::reduce(weights.begin(), weights.end()) / static_cast<double>(weights.size());
    for (double& weight : weights) weight += std::max(floor, 1e-300);
    return weights;
}

/// A few mirror and glass spheres cause the caustics of a small scene. Among many, none stands out.
void pack_guides(PackedScene& packed, const Tables& tables, kernel::Row lamp) {
    if (packed.features.bvh) return;
    std::vector<std::size_t> candidates;
    for (int sphere = packed.features.walls; sphere < packed.features.listed; ++sphere) {
        const int kind = kind_of(tables, sphere);
        if (kind == kernel::KIND_MIRROR || kind == kernel::KIND_GLASS) candidates.push_back(sphere);
    }
    const auto lamp_size = [&](std::size_t sphere) {
        return apparent_size(lamp, distance_squared(to_vec3(lamp), to_vec3(tables.spheres[sphere])));
    };
    const auto light_caught = [&](std::size_t sphere) {
        return lamp_size(sphere) * tables.spheres[sphere].w * tables.spheres[sphere].w;
    };
    std::ranges::stable_sort(candidates, std::greater{}, light_caught);
    candidates.resize(std::min<std::size_t>(candidates.size(), kernel::GUIDE_LIMIT));
    if (std::getenv("NOGUIDE")) return;

    for (const std::size_t index : candidates) {
        const kernel::Row sphere = tables.spheres[index];
        const Vec3 onward = to_vec3(sphere) - to_vec3(lamp);
        const bool focuses = kind_of(tables, index) == kernel::KIND_GLASS && length(onward) > 0;
        // The smaller the lamp, the rarer and brighter the rays that find it, and the more aiming pays.
        const double gain = std::min((focuses ? atof(getenv("GG") ?: "0.1") : atof(getenv("GM") ?: "0.3")) /
                                         std::sqrt(lamp_size(index)),
                                     100.0);
        packed.view.guides[packed.features.guides++] = {to_row(to_vec3(sphere), double{sphere.w} * sphere.w),
                                                        to_row(focuses ? unit(onward) : Vec3{}, gain)};
    }
}

}  // namespace

AliasTable make_alias_table(std::span<const double> weights, std::span<const std::uint32_t> ids) {
    const double total = std::reduce(weights.begin(), weights.end());
    AliasTable table;
    std::vector<double> fill;
    std::vector<std::size_t> short_rows, tall_rows;
    for (std::size_t i = 0; i < weights.size(); ++i) {
        table.chances.push_back(static_cast<float>(weights[i] / total));
        table.rows.push_back({0, std::bit_cast<float>(ids[i]), std::bit_cast<float>(ids[i]), 0});
        fill.push_back(weights[i] / total * static_cast<double>(weights.size()));
        (fill[i] < 1 ? short_rows : tall_rows).push_back(i);
    }
    while (!short_rows.empty() && !tall_rows.empty()) {
        const std::size_t taker = short_rows.back(), giver = tall_rows.back();
        short_rows.pop_back();
        table.rows[taker].x = std::bit_cast<float>(static_cast<std::uint32_t>(fill[taker] * 0x1p32));
        table.rows[taker].z = std::bit_cast<float>(ids[giver]);
        fill[giver] = std::max(0.0, fill[giver] - (1 - fill[taker]));
        if (fill[giver] < 1) {
            tall_rows.pop_back();
            short_rows.push_back(giver);
        }
    }
    return table;
}

void pack_lights(PackedScene& packed, Tables& tables) {
    // An emitting wall fills half the sky, so bounced rays find it better than samples of it would.
    std::vector<std::uint32_t> lights;
    for (std::uint32_t sphere = packed.features.walls; sphere < tables.spheres.size(); ++sphere) {
        if (kind_of(tables, sphere) == kernel::KIND_EMITTER) lights.push_back(sphere);
    }
    packed.view.light_count = static_cast<kernel::uint>(lights.size());
    if (lights.empty()) return;

    AliasTable table = make_alias_table(light_weights(tables, packed.features.walls, lights), lights);
    tables.lights = std::move(table.rows);
    for (std::size_t i = 0; i < lights.size(); ++i) {
        tables.materials[lights[i] * kernel::MATERIAL_ROWS + 1].x = table.chances[i];
    }
    const std::uint32_t strongest = lights[std::ranges::max_element(table.chances) - table.chances.begin()];
    if (lights.size() == 1 && static_cast<int>(strongest) < packed.features.listed) {
        packed.features.lone_light = static_cast<int>(strongest);
        packed.view.lone_light = tables.spheres[strongest];
        packed.view.lone_emission = colour_row(tables, strongest);
    }
    pack_guides(packed, tables, tables.spheres[strongest]);
}

}  // namespace equilux
