#include "engine/io/default_sky.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "engine/scene/framing.hpp"
#include "engine/scene/shader_graph.hpp"

namespace equilux {

namespace {

constexpr std::size_t sample_count = 128;

/// The radiance of a white surface that counts as lit. It is displayed as about 39 of 255.
constexpr double lit = 0.02;
/// A surface that glows less than this has a tint, and still needs light to show its colour and shape.
constexpr double bright = 0.25;

double mean(Rgb colour) {
    return (double{colour.r} + colour.g + colour.b) / 3;
}

struct SurfacePoint {
    Vec3 position, normal;
    std::uint32_t material;
    double area;  ///< Of the surface that it stands for.
};

/// Calls `take` with the items on which evenly spaced marks fall, when the weights are laid end to end.
void for_each_mark(const std::vector<double>& weights, std::size_t marks, const auto& take) {
    double total = 0, so_far = 0;
    for (const double weight : weights) total += weight;
    for (std::size_t item = 0, done = 0; item < weights.size() && total > 0; ++item) {
        so_far += weights[item];
        const auto reached =
            static_cast<std::size_t>(std::lround(so_far / total * static_cast<double>(marks)));
        if (reached > done) take(item, reached - done, total / static_cast<double>(marks));
        done = reached;
    }
}

/// Points spread over the model in proportion to area times the weight of the material.
std::vector<SurfacePoint> sample_surface(const Model& model, const std::vector<double>& material_weights) {
    const auto triangle_weights = [&](const Mesh& mesh) {
        std::vector<double> weights;
        weights.reserve(mesh.triangles.size());
        for (const auto& [corners, material] : mesh.triangles) {
            const Vec3 first = to_vec3(mesh.positions[corners[0]]);
            weights.push_back(material_weights[material] / 2 *
                              length(cross(to_vec3(mesh.positions[corners[1]]) - first,
                                           to_vec3(mesh.positions[corners[2]]) - first)));
        }
        return weights;
    };
    std::vector<double> mesh_weights, instance_weights;
    for (const Mesh& mesh : model.meshes) {
        const std::vector<double> weights = triangle_weights(mesh);
        mesh_weights.push_back(std::accumulate(weights.begin(), weights.end(), 0.0));
    }
    instance_weights.reserve(model.instances.size());
    for (const Instance& instance : model.instances)
        instance_weights.push_back(mesh_weights[instance.mesh] *
                                   std::pow(std::abs(instance.transform.determinant()), 2.0 / 3));

    std::vector<SurfacePoint> points;
    for_each_mark(instance_weights, sample_count, [&](std::size_t number, std::size_t count, double share) {
        const Transform& transform = model.instances[number].transform;
        const Mesh& mesh = model.meshes[model.instances[number].mesh];
        for_each_mark(
            triangle_weights(mesh), count, [&](std::size_t triangle, std::size_t repeats, double /*share*/) {
                const auto& [corners, material] = mesh.triangles[triangle];
                const Vec3 a = to_vec3(mesh.positions[corners[0]]), b = to_vec3(mesh.positions[corners[1]]),
                           c = to_vec3(mesh.positions[corners[2]]);
                for (std::size_t i = 0; i < repeats; ++i) {
                    // A Fibonacci lattice over the triangle.
                    const double along =
                        std::sqrt((static_cast<double>(i) + 0.5) / static_cast<double>(repeats));
                    const double across = std::fmod(0.5 + static_cast<double>(i) * std::numbers::phi, 1);
                    points.push_back({transform.point(a + ((b - a) + (c - b) * across) * along),
                                      unit(transform.normal(cross(b - a, c - a))), material,
                                      share / material_weights[material]});
                }
            });
    });
    return points;
}

/// A graph's glow that varies is taken for a dial or a sign, as a dim texture's is.
Rgb glow_of(const MeshMaterial& material) {
    return material.graph ? material.graph->traits.even_emission.value_or(Rgb{}) : material.emission;
}

bool has_glow_map(const MeshMaterial& material) {
    return material.emission_texture && !material.graph;
}

bool glows_faintly(const MeshMaterial& material) {
    const Rgb glow = glow_of(material);
    return !glow.is_black() && !has_glow_map(material) && std::max({glow.r, glow.g, glow.b}) < 1 &&
           mean(material.colour) > 0.01;
}

/// The mean. A texture no brighter than 1 is a dial or a sign, and counts for nothing.
double mapped_radiance(Rgb glow, const TextureImage& image) {
    constexpr std::size_t probes = 4099;
    const std::vector<TexelGrid> grids = image.grids();
    double sum = 0;
    float peak = 1;
    for (std::size_t i = 0; i < probes; ++i) {
        const TexelGrid& grid = grids[i % grids.size()];
        const auto [red, green, blue] = grid.light_at(i * grid.size() / probes);
        sum += double{red} + green + blue;
        peak = std::max({peak, red, green, blue});
    }
    return peak * std::max({glow.r, glow.g, glow.b}) <= 1 ? 0 : mean(glow) * (sum / (3 * probes));
}

/// Each material's mean radiance.
std::vector<double> radiances(const Model& model) {
    const bool is_ambient = has_faint_glow(model);
    std::vector<double> all;
    for (const MeshMaterial& material : model.materials) {
        const Rgb glow = is_ambient && glows_faintly(material) ? Rgb{} : glow_of(material);
        all.push_back(has_glow_map(material) && !glow.is_black()
                          ? mapped_radiance(glow, model.images[material.emission_texture.image])
                          : mean(glow));
    }
    return all;
}

double irradiance_from(const SceneLamp& light, const SurfacePoint& point) {
    if (light.kind == LampKind::Sun)
        return mean(light.intensity) * std::max(0.0, -dot(light.direction, point.normal));
    const Vec3 way = light.position - point.position;
    if (way == Vec3{} ||
        (light.kind == LampKind::Spot && -dot(unit(way), light.direction) < std::cos(light.outer_angle)))
        return 0;
    return mean(light.intensity) * std::max(0.0, dot(unit(way), point.normal)) / dot(way, way);
}

/// The part of the model's surface that glows or is lit, if nothing cast a shadow.
double lit_part(const Model& model, const std::vector<SceneLamp>& lamps) {
    const std::vector<double> radiance = radiances(model);
    const std::vector<SurfacePoint> emitters = sample_surface(model, radiance);
    const auto is_lit = [&](const SurfacePoint& point) {
        double irradiance = 0;
        for (const SurfacePoint& emitter : emitters) {
            const Vec3 way = emitter.position - point.position;
            if (way == Vec3{}) continue;
            // The area in the divisor is that of a disc, which keeps the nearest points from counting for
            // all.
            irradiance +=
                radiance[emitter.material] * emitter.area * std::max(0.0, dot(unit(way), point.normal)) *
                std::abs(dot(unit(way), emitter.normal)) / (dot(way, way) + emitter.area / std::numbers::pi);
        }
        for (const SceneLamp& lamp : lamps) irradiance += irradiance_from(lamp, point);
        return radiance[point.material] >= bright || irradiance / std::numbers::pi >= lit;
    };
    const auto points = sample_surface(model, std::vector<double>(model.materials.size(), 1));
    return static_cast<double>(std::ranges::count_if(points, is_lit)) / sample_count;
}

}  // namespace

bool has_faint_glow(const Model& model) {
    if (std::ranges::none_of(model.materials, glows_faintly)) return false;
    const auto points = sample_surface(model, std::vector<double>(model.materials.size(), 1));
    return 4 * std::ranges::count_if(points,
                                     [&](const SurfacePoint& point) {
                                         return glows_faintly(model.materials[point.material]);
                                     }) >=
           std::ssize(points);
}

bool has_no_real_glow(const Model& model) {
    const bool is_ambient = has_faint_glow(model);
    return std::ranges::all_of(model.materials, [&](const MeshMaterial& material) {
        return !material.glows() || (is_ambient && glows_faintly(material));
    });
}

bool needs_default_sky(const Model& model, bool ignores_its_camera) {
    if (model.has_viewport_lamps || (model.lights.empty() && has_no_real_glow(model))) return true;
    const Bounds bounds = model_bounds(model);
    if (model.cameras.empty() || ignores_its_camera) {
        // It is a product, seen from outside. A single lamp is a part of it, and so are lamps within it.
        std::vector<SceneLamp> rig = model.lights;
        std::erase_if(rig, [&](const SceneLamp& lamp) {
            return model.lights.size() == 1 || (lamp.kind != LampKind::Sun && bounds.holds(lamp.position));
        });
        return lit_part(model, rig) < 0.5;
    }
    // A camera means that someone set up the picture. Indoors, even a dim light is then meant.
    return !bounds.holds(model.cameras.front().camera.eye) && lit_part(model, model.lights) < 0.05;
}

}  // namespace equilux
