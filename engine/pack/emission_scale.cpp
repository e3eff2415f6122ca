#include <algorithm>
#include <cmath>

#include "engine/pack/parts.hpp"
#include "engine/scene/shader_graph.hpp"

namespace equilux {

namespace {

double peak(Rgb colour) {
    return std::max({colour.r, colour.g, colour.b});
}

/// Light that varies is taken to be near 1.
double graph_peak(const ShaderGraph& graph) {
    return peak(graph.traits.even_emission.value_or(Rgb{1, 1, 1}));
}

/// Lamps have no radiance to go by, so this is a guess at the irradiance that they give together.
double lamps_irradiance(const std::vector<SceneLamp>& lamps, const Transform& place, const Bounds& lit) {
    const double scale = std::cbrt(std::abs(place.determinant()));
    const double size = lit.empty() ? 1 : std::max(length(lit.high - lit.low) / 2, smallest_magnitude);
    double irradiance = 0;
    for (const SceneLamp& lamp : lamps) {
        const double intensity = peak(lamp.intensity) * (lamp.graph ? graph_peak(*lamp.graph) : 1);
        const double distance =
            lit.empty() ? 1 : std::max(length(place.point(lamp.position) - lit.centre()), size) / scale;
        // A vast floor makes the scene seem far from a lamp that stands just above it.
        irradiance += lamp.kind == LampKind::Sun
                          ? intensity
                          : std::max(intensity / (distance * distance), std::min(intensity, 1.0) / 1024);
    }
    return irradiance;
}

double peak_emission(const MeshMaterial& material, const Model& model, PackedImages& images) {
    if (material.graph) return graph_peak(*material.graph);
    if (material.unlit) return 1;
    const Texture& map = material.emission_texture;
    return peak(material.emission) * (map ? levels_of(model.images[map.image], images).peak : 1);
}

double brightest_emission(const Scene& scene, Bounds bounds, double sky_peak, PackedImages& images) {
    double brightest = sky_peak * peak(scene.environment.colour);
    // How bright a medium is depends on how deep, so it is taken to be near 1.
    if (any_material(scene, [](const MeshMaterial& material) { return material.medium_glows(); }))
        brightest = std::max(brightest, 1.0);
    for (const Sphere& sphere : scene.spheres) {
        brightest = std::max(
            brightest, sphere.surface ? peak_emission(sphere.surface->materials[0], *sphere.surface, images)
                                      : peak(sphere.emission()));
        for (const double side : {-1, 1})
            bounds.include(sphere.centre + Vec3{1, 1, 1} * (side * sphere.radius));
    }
    brightest = std::max({brightest, lamps_irradiance(scene.lamps, {}, bounds),
                          lamps_irradiance(lamps_of(scene.environment), {}, bounds)});
    for (const PlacedModel& placed : scene.models) {
        for (const MeshMaterial& own : placed.model->materials) {
            const MeshMaterial& material = placed.material ? *placed.material : own;
            brightest = std::max(brightest, peak_emission(material, *placed.model, images));
        }

        brightest =
            std::max(brightest, lamps_irradiance(placed.model->lights, placed.placement.transform(), bounds));
    }
    return brightest;
}

}  // namespace

double brightest_texel(const EnvironmentMap& map) {
    double brightest = 0;
    for (const Rgb& texel : map.texels) brightest = std::max(brightest, peak(texel));
    return brightest;
}

// A sample holds from 2^-20 to 2^32 units.
int emission_exponent(const Scene& scene, const Bounds& models, double sky_peak, PackedImages& images) {
    const double brightest = brightest_emission(scene, models, sky_peak, images);
    if (brightest == 0) return 0;
    const int exponent = std::ilogb(brightest);
    return exponent - std::clamp(exponent, 0, 26);
}

}  // namespace equilux
