#include "engine/pack/packed_scene.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "engine/pack/graphs.hpp"
#include "engine/pack/history.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"
#include "engine/scene/ground.hpp"

namespace equilux {

namespace {

Bounds bounds_of_models(const Scene& scene, const MeshSummaries& summaries) {
    Bounds bounds;
    for (const PlacedModel& placed : scene.models) {
        const Transform placement = placed.placement.transform();
        for (const Instance& instance : placed.model->instances) {
            const Transform place = placement * instance.transform;
            const Bounds& own = summaries.at(&placed.model->meshes[instance.mesh])->bounds;
            for (const Vec3 corner : own.corners()) bounds.include(place.point(corner));
        }
    }
    return bounds;
}

/// Precision is spent around the anchor, so it lies near the eye. Moving it means packing every triangle
/// again, so where there are models it lies on a grid, which is coarse beside both them and the range of the
/// view.
Vec3 anchor_for(const Scene& scene, const Bounds& bounds) {
    const Vec3 eye = scene.camera.eye;
    if (bounds.empty()) return eye;
    const double scale = std::min(length(scene.camera.target - eye), length(bounds.high - bounds.low));
    if (!std::isnormal(scale)) return eye;
    const double cell = std::ldexp(16.0, std::ilogb(scale));
    return eye - Vec3{std::remainder(eye.x, cell), std::remainder(eye.y, cell), std::remainder(eye.z, cell)};
}

/// All that the history compares. Classic spheres may be very many, and their tables are compared instead.
Scene without_classic_spheres(const Scene& scene) {
    if (scene.models.empty() && !scene.environment.map && !has_sphere_surfaces(scene) && scene.lamps.empty())
        return {.environment = scene.environment, .atmosphere = scene.atmosphere};
    Scene rest = scene;
    std::erase_if(rest.spheres, [](const Sphere& sphere) { return !sphere.surface; });
    rest.spheres.shrink_to_fit();
    return rest;
}

bool same_surfaces(const Tables& a, const Tables& b) {
    return a.triangles.same_version(b.triangles) && a.vertices.same_version(b.vertices) &&
           a.instances.same_rows(b.instances) && a.spheres.same_rows(b.spheres) &&
           a.sphere_materials.same_rows(b.sphere_materials) && a.attributes.same_rows(b.attributes) &&
           a.graph_objects.same_rows(b.graph_objects);
}

std::shared_ptr<const Tables> finished(Tables tables, const PackedScene* previous) {
    for (std::size_t index = 0; index < Tables::count; ++index) {
        Table& table = *tables.all()[index];
        // OpenCL has no empty buffers, and lanes that missed read the first sphere and its material.
        if (table.empty()) table.edit().resize(kernel::SPHERE_MATERIAL_ROWS);
        if (previous != nullptr && table.same_rows(*previous->tables->all()[index]))
            table = *previous->tables->all()[index];
    }
    return std::make_shared<const Tables>(std::move(tables));
}

/// With the map that a graph's light is sampled by.
Environment mapped_environment(const Scene& scene, const Scene& before, PackHistory& history,
                               const PackedScene& packed, const Tables& tables) {
    Environment environment = scene.environment;
    if (!environment.graph) return environment;
    if (environment.graph != before.environment.graph)
        history.world_map = world_map(*environment.graph, packed, tables);
    environment.map = history.world_map;
    return environment;
}

PackedScene pack_finished(const Scene& scene, const PackOptions& options,
                          const std::shared_ptr<PackHistory>& history) {
    PackedScene packed;
    const PackedScene* previous = options.before_edit;
    const Scene before = std::exchange(history->scene, without_classic_spheres(scene));
    history->summaries = summarise_meshes(scene, history->summaries);
    const Bounds bounds = bounds_of_models(scene, history->summaries);
    packed.anchor = anchor_for(scene, bounds);
    if (const auto& map = scene.environment.map; map != before.environment.map)
        history->sky_peak = map ? brightest_texel(*map) : 1;
    const bool kept_images = same_images(before, scene);
    if (!kept_images) history->images = {};
    packed.exponent = emission_exponent(scene, bounds, history->sky_peak, history->images);
    const bool same_spheres =
        options.interactive && previous != nullptr && previous->sphere_count == scene.spheres.size();
    packed.sphere_count = scene.spheres.size();
    packed.walls = same_spheres ? previous->walls : find_walls(scene);
    packed.features.channels =
        std::max(options.channels, kernel::COLOUR_CHANNELS + (scene.environment.transparent ? 1 : 0));
    packed.features.media = scene.medium != Medium{};
    packed.features.volumes = scene.atmosphere && scene.atmosphere->has_medium();
    packed.data.scattering = scene.medium.scattering;
    packed.data.absorption = absorption_of(scene.medium);

    Tables tables;
    if (kept_images) tables.texels = history->texels;
    start_graphs(scene, history->images, packed, tables);
    const Environment environment = mapped_environment(scene, before, *history, packed, tables);
    history->sky.take(before.environment == scene.environment, packed, tables,
                      [&] { pack_sky(environment, packed, tables); });

    std::vector<Piece> pieces = lay_out_pieces(scene, history->summaries, history->images, packed, tables);
    std::vector<Subtree> spheres = pack_spheres(scene, history->images, packed, tables);
    history->geometry.update(std::move(pieces), std::move(spheres), options, packed, tables);
    history->graph_objects.pack(scene, history->geometry.pieces(), packed, tables);
    history->texels = tables.texels;
    if (packed.data.has_holdouts != 0)
        packed.features.channels = std::max(packed.features.channels, kernel::ALPHA_CHANNEL + 1);
    if (packed.features.catcher)
        packed.features.channels = std::max<int>(packed.features.channels, kernel::CATCHER_CHANNELS);

    const bool same_lights = !scene.models.empty() && kept_images && same_lighting(before, history->scene) &&
                             same_surfaces(tables, history->lit_tables);
    if (!same_lights) history->lit_tables = scene.models.empty() ? Tables{} : tables;
    history->lights.take(same_lights, packed, tables,
                         [&] { pack_lights(scene, history->images, packed, tables); });
    if (may_trace_photons(scene.limits)) {
        history->casters.pack(history->geometry.pieces(), packed, tables);
    } else {
        history->casters = {};  // it knows meshes by their addresses, which outlast only one edit
    }
    pack_clear_bounds(history->geometry.pieces(), packed, tables);
    pack_caustic_targets(packed, tables);
    if (scene.motion) pack_camera_steps(*scene.motion, packed, tables);
    pack_sensor(scene.sensor, packed, tables);
    pack_camera_and_limits(scene, packed);
    history->local_trees.start(history->geometry.pieces(), tables);
    history->majorants = pack_volumes(scene, history->geometry.pieces(), bounds, history->majorants,
                                      history->local_trees, history->images, packed, tables);
    history->local_trees.finish();
    packed.tables = finished(std::move(tables), previous);
    packed.history = history;
    return packed;
}

}  // namespace

kernel::KernelData PackedScene::kernel_data_for(int width, int height) const {
    const double aspect = static_cast<double>(width) / height;
    kernel::KernelData result = data;
    result.corner = to_float4(to_vec3(data.corner) - to_vec3(data.across) * ((aspect - 1) / 2));
    result.aspect = static_cast<float>(aspect);
    result.across = to_float4(to_vec3(data.across) * aspect);
    return result;
}

PackedScene pack_scene(const Scene& scene, const PackOptions& options) {
    if (scene.ground) {
        Scene whole = scene;
        whole.models.push_back(ground_model(*std::exchange(whole.ground, std::nullopt)));
        return pack_scene(whole, options);
    }
    const PackedScene* previous = options.before_edit;
    const auto history = previous != nullptr && previous->history
                             ? std::make_shared<PackHistory>(*previous->history)
                             : std::make_shared<PackHistory>();
    const std::optional<Scene> displaced = history->displacer.apply(scene);
    return pack_finished(displaced ? *displaced : scene, options, history);
}

PackedScene repack_view(const Scene& scene, const PackedScene& packed) {
    // Precision is spent around the anchor, so it follows an eye that has moved far for what it looks at.
    const double range = length(scene.camera.target - scene.camera.eye);
    if (length(scene.camera.eye - packed.anchor) > 64 * range || scene.motion || packed.features.motion ||
        packed.data.medium_camera_program != kernel::NO_PROGRAM ||
        (scene.atmosphere && scene.atmosphere->graph)) {
        return pack_scene(scene, {&packed, packed.features.channels, true});
    }
    PackedScene result = packed;
    pack_camera_and_limits(scene, result);
    return result;
}

std::string Features::definitions() const {
    const bool two_levels = instances || (leaf_spheres && triangles);
    std::string text = fmt::format(" -DSTACK_SIZE={}", kernel::STACK_LIMIT / (two_levels ? 1 : 2));
#define DEFINE(member, name, ...) text += fmt::format(" -D" #name "={:d}", member);
    KERNEL_FEATURES(DEFINE, DEFINE)
#undef DEFINE
    return text;
}

}  // namespace equilux
