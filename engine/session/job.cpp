#include "engine/session/job.hpp"

#include <cmath>
#include <utility>

#include "engine/learn/photon_learner.hpp"
#include "engine/learn/scene_learner.hpp"
#include "engine/options/pass_kinds.hpp"

namespace equilux {

namespace {

Adaptation adaptation_for(const RenderSettings& settings) {
    const Display& display = settings.display;
    // An automatic exposure is known only at the end, and with it which parts are burnt out.
    const bool measures = settings.seconds && !display.auto_exposure;
    return {.measures = measures,
            .by_need = measures && !settings.even,
            .noise = settings.noise.value_or(0),
            .display = {static_cast<float>(std::exp2(display.exposure)),
                        display.tonemap == Tonemap::Standard ? 0U : 1U}};
}

/// Splitting triangles takes one thread about half a second for each million.
BuildEffort usual_effort(const Scene& scene) {
    constexpr std::size_t most_to_split = 2'000'000;
    std::size_t triangles = 0;
    for (const PlacedModel& placed : scene.models) {
        for (const Mesh& mesh : placed.model->meshes) triangles += mesh.triangles.size();
    }
    return triangles <= most_to_split ? BuildEffort::Thorough : BuildEffort::Usual;
}

}  // namespace

PackedScene pack_for(const Scene& scene, const RenderSettings& settings, const PackedScene* previous,
                     bool interactive) {
    return pack_scene(scene, {.before_edit = previous,
                              .channels = channels_for(settings),
                              .interactive = interactive,
                              .effort = settings.bvh ? *settings.bvh : usual_effort(scene)});
}

Job job_for(PackedScene scene, const RenderSettings& settings, bool is_final) {
    Job job{std::move(scene), settings.picture_size(), settings.seed};
    job.spp = settings.spp_goal();
    job.seconds = settings.seconds.value_or(job.seconds);
    job.exact = settings.exact;
    job.is_final = is_final;
    job.adaptation = adaptation_for(settings);
    if (const auto& region = settings.region)
        job.crop = {settings.size, region->left, settings.size.height - region->top - region->size.height};
    // Where a tile stops for its noise depends on all the stages.
    if (!settings.no_learning) learn_during(job, is_final && !settings.noise ? job.spp : spp_limit);
    if (settings.light_paths != LightPaths::Never)
        add_light_paths(job, settings.light_paths == LightPaths::Always);
    return job;
}

}  // namespace equilux
