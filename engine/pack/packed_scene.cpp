#include "engine/pack/packed_scene.hpp"

#include <algorithm>
#include <cmath>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

double peak(Rgb colour) {
    return std::max({colour.r, colour.g, colour.b});
}

double brightest_emission(const Scene& scene) {
    double brightest = scene.environment.map ? 0 : 1;
    if (scene.environment.map) {
        for (const Rgb texel : scene.environment.map->texels) brightest = std::max(brightest, peak(texel));
    }
    brightest *= peak(scene.environment.colour);
    for (const Sphere& sphere : scene.spheres)
        brightest = std::max(brightest, peak(sphere.material.emission));
    const double range = length(scene.camera.target - scene.camera.eye);
    for (const PlacedModel& placed : scene.models) {
        for (const MeshMaterial& own : placed.model->materials) {
            brightest = std::max(brightest, peak(placed.material ? placed.material->emission : own.emission));
        }
        const Transform place = placed.placement.transform();
        for (const PunctualLight& light : placed.model->lights) {
            // A target may only give a direction, and lie as near to the eye as it likes.
            const double distance =
                std::max({range, length(place.point(light.position) - scene.camera.eye), smallest_magnitude});
            const double falloff = lamp_scale(place) / (distance * distance);
            brightest = std::max(
                brightest, peak(light.intensity) * (light.kind == LightKind::Directional ? 1 : falloff));
        }
    }
    return brightest;
}

/// Brings the brightest emitter between 1 and 2^17: under the samples' cap, and far above their resolution.
int emission_exponent(const Scene& scene) {
    const double brightest = brightest_emission(scene);
    if (brightest == 0) return 0;
    const int exponent = std::ilogb(brightest);
    return exponent - std::clamp(exponent, 0, 16);
}

}  // namespace

kernel::KernelData PackedScene::kernel_data_for(int width, int height) const {
    const double aspect = static_cast<double>(width) / height;
    kernel::KernelData result = data;
    result.corner = to_float4(to_vec3(data.corner) - to_vec3(data.across) * ((aspect - 1) / 2));
    result.across = to_float4(to_vec3(data.across) * aspect);
    return result;
}

PackedScene pack_scene(const Scene& scene, const PackOptions& options) {
    PackedScene packed;
    packed.anchor = scene.camera.eye;
    packed.exponent = emission_exponent(scene);
    const bool same_spheres =
        options.before_edit != nullptr && options.before_edit->sphere_count == scene.spheres.size();
    packed.sphere_count = scene.spheres.size();
    packed.walls = same_spheres ? options.before_edit->walls : find_walls(scene);
    packed.features.channels = options.layers
                                   ? kernel::ALL_CHANNELS
                                   : kernel::COLOUR_CHANNELS + (scene.environment.transparent ? 1 : 0);
    packed.features.media = scene.medium != Medium{};
    packed.data.scattering = scene.medium.scattering;
    packed.data.absorption = scene.medium.absorption;

    const auto tables = std::make_shared<Tables>();
    std::vector<BvhLeaf> leaves;
    pack_spheres(scene, packed, *tables, leaves);
    pack_models(scene, packed, *tables, leaves);
    if (!leaves.empty()) packed.data.root = static_cast<kernel::uint>(build_bvh(leaves, tables->nodes));
    pack_compact_nodes(*tables);
    pack_lights(scene, pack_sky(scene.environment, packed, *tables), packed, *tables);
    pack_caustic_targets(packed, *tables);
    pack_camera_and_limits(scene, packed);

    // OpenCL has no empty buffers, and lanes that missed read the first sphere and its material.
    for (Table* table : tables->all()) {
        if (table->empty()) table->edit().resize(kernel::SPHERE_MATERIAL_ROWS);
    }
    packed.tables = tables;
    return packed;
}

PackedScene repack_view(const Scene& scene, const PackedScene& packed) {
    // Precision is spent around the anchor, so it follows an eye that has moved far for what it looks at.
    const double range = length(scene.camera.target - scene.camera.eye);
    if (length(scene.camera.eye - packed.anchor) > 64 * range) {
        return pack_scene(scene, {&packed, packed.features.channels == kernel::ALL_CHANNELS});
    }
    PackedScene result = packed;
    pack_camera_and_limits(scene, result);
    return result;
}

}  // namespace equilux
