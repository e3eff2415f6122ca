#include "engine/outputs/passes.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>

#include <nlohmann/json.hpp>

#include "engine/outputs/first_hits.hpp"

namespace equilux {

namespace {

/// What the passes that are not traced are made from.
struct Samples {
    const Film& film;
    const Image& image;
};

/// `value` is given a pixel and a channel.
void fill(const Samples& from, ImagePass& pass, const auto& value) {
    const std::size_t channels = pass.channel_names.size();
    pass.values.resize(from.film.grid().pixels() * channels);
    for (std::size_t pixel = 0, i = 0; i < pass.values.size(); ++pixel) {
        for (std::size_t channel = 0; channel < channels; ++channel)
            pass.values[i++] = static_cast<float>(value(pixel, channel));
    }
}

template <int FirstChannel>
void film_pass(const Samples& from, ImagePass& pass) {
    fill(from, pass, [&](std::size_t pixel, std::size_t channel) {
        return from.image.values[pixel * from.image.channels + FirstChannel + channel];
    });
}

/// A colour that lacks a channel takes the mean of the others there, so that the pass has no false tint.
template <int FirstChannel, int FirstColour>
void lobe_light_pass(const Samples& from, ImagePass& pass) {
    fill(from, pass, [&](std::size_t pixel, std::size_t channel) {
        const float* values = &from.image.values[pixel * from.image.channels];
        const float *light = values + FirstChannel, *colour = values + FirstColour;
        if (colour[channel] > 0) return light[channel] / colour[channel];
        float sum = 0, count = 0;
        for (int other = 0; other < kernel::COLOUR_CHANNELS; ++other) {
            sum += colour[other] > 0 ? light[other] / colour[other] : 0;
            count += colour[other] > 0 ? 1 : 0;
        }
        return sum / std::max(count, 1.0F);
    });
}

void noisy_pass(const Samples& from, ImagePass& pass) {
    const auto channels = static_cast<std::size_t>(from.image.channels);
    fill(from, pass, [&](std::size_t pixel, std::size_t channel) {
        return channel < channels ? from.image.values[pixel * channels + channel] : 1;
    });
}

void catcher_pass(const Samples& from, ImagePass& pass) {
    fill(from, pass, [&](std::size_t pixel, std::size_t channel) {
        if (from.image.channels < kernel::CATCHER_CHANNELS) return 1.0F;
        const auto values =
            std::span(from.image.values).subspan(pixel * from.image.channels, from.image.channels);
        // Only a transparent picture knows how much of a pixel the catcher covers.
        const float cover = values[kernel::CLEAR_CATCHER_CHANNEL];
        return std::lerp(1.0F, catcher_ratio(values, static_cast<int>(channel)), cover > 0 ? cover : 1);
    });
}

void indirect_pass(const Samples& from, ImagePass& pass) {
    fill(from, pass, [&](std::size_t pixel, std::size_t channel) {
        const float* values = &from.image.values[pixel * from.image.channels + channel];
        return std::max(double{values[0]} - values[kernel::EMITTED_CHANNEL] - values[kernel::DIRECT_CHANNEL],
                        0.0);
    });
}

void samples_pass(const Samples& from, ImagePass& pass) {
    const auto counts = from.film.sample_counts();
    fill(from, pass, [&](std::size_t pixel, std::size_t) { return counts[pixel]; });
}

Float3 depth_at(const SeenPoint& seen, const PassSources& sources) {
    const Vec3 seen_from_eye = to_transform(sources.camera.world_to_camera).point(seen.position);
    return {seen.hit.id < 0
                ? 0
                : static_cast<float>(sources.is_panorama ? length(seen_from_eye) : -seen_from_eye.z)};
}

Float3 position_at(const SeenPoint& seen, const PassSources& /*sources*/) {
    return to_float3(seen.position);
}

Float3 uv_at(const SeenPoint& seen, const PassSources& sources) {
    const RayHit& hit = seen.hit;
    if (hit.id < kernel::FIRST_TRIANGLE) return {hit.u, hit.v};
    const SurfaceNames::MeshPoint point = sources.names->mesh_point(hit.id, hit.instance, hit.u, hit.v);
    const std::vector<Float2>& uvs = point.mesh->uv_sets[0];
    // Blender's meshes have theirs as an attribute, whose v is upwards.
    const auto named = std::ranges::find(point.mesh->attributes, "uv", &Attribute::name);
    Vec3 sum;
    for (int corner = 0; corner < 3; ++corner) {
        const std::uint32_t vertex = point.triangle->corners[corner];
        const Vec3 uv = !uvs.empty() ? Vec3{uvs[vertex][0], uvs[vertex][1]}
                        : named != point.mesh->attributes.end()
                            ? Vec3{named->values[vertex][0], 1 - named->values[vertex][1]}
                            : Vec3{};
        sum = sum + uv * point.weights[corner];
    }
    return to_float3(sum);
}

Float3 flow_at(const SeenPoint& seen, const PassSources& sources) {
    const auto [x, y] = sources.flow ? sources.flow->at(seen, *sources.names) : Float2{};
    return {x, y};
}

Float3 backflow_at(const SeenPoint& seen, const PassSources& sources) {
    const auto [x, y] = sources.backflow ? sources.backflow->at(seen, *sources.names) : Float2{};
    return {x, y};
}

Float3 material_index_at(const SeenPoint& seen, const PassSources& sources) {
    if (seen.hit.id < 0) return {};
    return {static_cast<float>(sources.names->of_hit(seen.hit.id, seen.hit.instance).material + 1)};
}

Float3 index_at(const SeenPoint& seen, const PassSources& sources) {
    if (seen.hit.id < 0) return {};
    return {static_cast<float>(sources.names->of_hit(seen.hit.id, seen.hit.instance).object + 1)};
}

float mist_in(const PixelRays& pixel, const PassSources& sources) {
    const Transform to_camera = to_transform(sources.camera.world_to_camera);
    const bool is_orthographic = sources.camera.camera_to_pixel[3][3] != 0;
    const double start = sources.mist.x, depth = sources.mist.y, power = sources.mist.z;
    return pixel.mean_over_surfaces(1, [&](Vec3 position) {
        const Vec3 seen = to_camera.point(position);
        const double distance = is_orthographic ? -seen.z : length(seen);
        return static_cast<float>(
            std::pow(depth > 0 ? std::clamp((distance - start) / depth, 0.0, 1.0) : 0, power));
    });
}

float ao_in(const PixelRays& pixel, const PassSources& sources) {
    return pixel.openness(static_cast<float>(sources.ao_distance));
}

/// JSON that gives the index of each name in the picture.
std::string index_manifest(const ImagePass& pass, const SurfaceNames& names) {
    std::set<float> seen;
    std::ranges::unique_copy(pass.values, std::inserter(seen, seen.end()));
    seen.erase(0);
    nlohmann::json manifest = nlohmann::json::object();
    for (const float index : seen)
        manifest[names.name(static_cast<std::uint32_t>(index) - 1)] = static_cast<std::uint32_t>(index);
    return manifest.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

/// How a pass is made. It has one of the four.
struct PassMaker {
    void (*from_samples)(const Samples&, ImagePass&) = nullptr;
    Float3 (*at_point)(const SeenPoint&, const PassSources&) = nullptr;
    PixelMattes::Ranks PixelMattes::* matte = nullptr;
    float (*in_pixel)(const PixelRays&, const PassSources&) = nullptr;
};

#define FILM_MAKER(name, NAME, ...) {#name, {film_pass<kernel::NAME##_CHANNEL>}},
#define DERIVED_MAKER(name, ...) {#name, {name##_pass}},
#define POINT_MAKER(name, ...) {#name, {.at_point = name##_at}},
#define MATTE_MAKER(name, ...) {#name, {.matte = &PixelMattes::name}},
#define MEAN_MAKER(name) {#name, {.in_pixel = name##_in}},
#define LIGHT_MAKER(name, NAME, COLOUR) \
    {#name, {lobe_light_pass<kernel::NAME##_CHANNEL, kernel::COLOUR##_CHANNEL>}},
#define NO_MAKER(...)

const PassMaker& maker_of(std::string_view name) {
    static const std::map<std::string_view, PassMaker> makers{
        FILM_PASSES(FILM_MAKER, NO_MAKER) DERIVED_PASSES(DERIVED_MAKER)
            TRACED_PASSES(POINT_MAKER, MEAN_MAKER, MATTE_MAKER) LOBE_PASSES(FILM_MAKER, LIGHT_MAKER)};
    return makers.at(name);
}

using PassesByName = std::map<std::string, ImagePass>;

/// Each kind of tracing is done once, and only if a pass asks for it.
void trace(PassesByName& passes, const Job& job, const PassSources& sources,
           const std::atomic<bool>& abandoned) {
    const SurfaceNames* names = sources.names.get();
    std::vector<std::pair<const PassMaker*, ImagePass*>> of_points, mattes;
    for (auto& [name, pass] : passes) {
        const PassMaker& maker = maker_of(name);
        pass.values.resize(job.size.pixels() * pass.channel_names.size());
        if (maker.in_pixel == nullptr) {
            (maker.matte != nullptr ? mattes : of_points).emplace_back(&maker, &pass);
            continue;
        }
        visit_pixels(job, abandoned,
                     [&, values = pass.values.data()](std::size_t pixel, const PixelRays& rays) {
                         values[pixel] = maker.in_pixel(rays, sources);
                     });
    }
    if (!of_points.empty()) {
        visit_first_points(job, abandoned, [&](std::size_t pixel, const SeenPoint& seen) {
            for (const auto& [maker, pass] : of_points) {
                const std::size_t channels = pass->channel_names.size();
                std::copy_n(maker->at_point(seen, sources).begin(), channels,
                            &pass->values[pixel * channels]);
            }
        });
    }
    for (auto& [name, pass] : passes) {
        if (name.ends_with("index")) pass.attributes[name + "/manifest"] = index_manifest(pass, *names);
    }
    if (mattes.empty()) return;
    visit_first_surfaces(job, *names, abandoned, [&](std::size_t pixel, const PixelMattes& seen) {
        for (const auto& [maker, pass] : mattes)
            store_ranks(seen.*maker->matte, &pass->values[pixel * pass->channel_names.size()]);
    });
    for (auto& [name, pass] : passes) {
        if (maker_of(name).matte != nullptr)
            finish_cryptomatte(pass, std::string(pass_kind(name).layer),
                               std::bind_front(&SurfaceNames::name, names));
    }
}

}  // namespace

PassSources pass_sources(const Scene& scene, const PackedScene& packed, const RenderSettings& settings) {
    PassSources sources{.camera = matrices_of(scene.camera, settings),
                        .is_panorama = static_cast<bool>(scene.camera.panorama),
                        .mist = settings.mist,
                        .ao_distance = settings.ao_distance};
    if (std::ranges::any_of(settings.passes,
                            [](const std::string& pass) { return pass_kind(pass).needs_names; }))
        sources.names = std::make_shared<SurfaceNames>(scene, packed);
    if (has_flow(settings) && settings.next_scene)
        sources.flow = std::make_shared<OpticalFlow>(scene, settings.next_scene, settings);
    if (has_backflow(settings) && settings.previous_scene)
        sources.backflow = std::make_shared<OpticalFlow>(scene, settings.previous_scene, settings);
    return sources;
}

Passes::Passes(const RenderSettings& settings, const Job& job, PassSources sources)
    : names_(settings.passes.begin(), settings.passes.end()) {
    PassesByName passes;
    for (const std::string& name : names_) {
        if (!pass_kind(name).is_traced) continue;
        ImagePass& pass = passes[name] = {channels_of_pass(name)};
        pass.values.reserve(job.size.pixels() * pass.channel_names.size());
    }
    // Under a time limit the tracing would take the place of a CPU's samples.
    const bool at_once = !settings.seconds && !passes.empty();
    traced_ = std::async(at_once ? std::launch::async : std::launch::deferred,
                         [=, this, passes = std::move(passes), sources = std::move(sources)]() mutable {
                             trace(passes, job, sources, abandoned_);
                             return std::move(passes);
                         });
}

void Passes::add_to(Image& image, const Film& film) {
    image.passes = traced_.get();
    for (const std::string& name : names_) {
        if (pass_kind(name).is_rendered_apart) continue;
        if (const auto from_samples = maker_of(name).from_samples)
            from_samples({film, image}, image.passes[name] = {channels_of_pass(name)});
    }
}

}  // namespace equilux
