#include "engine/session/job.hpp"

#include <utility>

namespace equilux {

namespace {

constexpr std::uint32_t default_spp = 256;

}  // namespace

PackedScene pack_for(const Scene& scene, const RenderSettings& settings, const PackedScene* previous) {
    return pack_scene(scene, {.before_edit = previous, .layers = settings.layers || settings.denoise});
}

Job job_for(PackedScene scene, const RenderSettings& settings) {
    Job job{std::move(scene), settings.size, settings.seed};
    job.spp = settings.spp.value_or(settings.seconds ? spp_limit : default_spp);
    job.seconds = settings.seconds.value_or(job.seconds);
    job.exact = settings.exact;
    return job;
}

}  // namespace equilux
