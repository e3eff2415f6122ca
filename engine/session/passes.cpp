#include "engine/session/passes.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <string_view>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"
#include "engine/session/first_hits.hpp"
#include "engine/session/values.hpp"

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
    const auto& [x, y, z, w] = sources.camera.world_to_camera[2];
    return {seen.hit.id < 0 ? 0 : static_cast<float>(-dot(Vec3{x, y, z}, seen.position) - w)};
}

Float3 position_at(const SeenPoint& seen, const PassSources& /*sources*/) {
    return to_float3(seen.position);
}

Float3 uv_at(const SeenPoint& seen, const PassSources& sources) {
    const RayHit& hit = seen.hit;
    if (hit.id < kernel::FIRST_TRIANGLE) return {};
    const SurfaceNames::MeshPoint point = sources.names->mesh_point(hit.id, hit.instance, hit.u, hit.v);
    const std::vector<Float2>& uvs = point.mesh->uv_sets[0];
    Vec3 sum;
    for (int corner = 0; corner < 3 && !uvs.empty(); ++corner) {
        const auto [u, v] = uvs[point.triangle->corners[corner]];
        sum = sum + Vec3{u, v} * point.weights[corner];
    }
    return to_float3(sum);
}

Float3 flow_at(const SeenPoint& seen, const PassSources& sources) {
    const auto [x, y] = sources.flow ? sources.flow->at(seen, *sources.names) : Float2{};
    return {x, y};
}

Float3 index_at(const SeenPoint& seen, const PassSources& sources) {
    if (seen.hit.id < 0) return {};
    return {static_cast<float>(sources.names->of_hit(seen.hit.id, seen.hit.instance).object + 1)};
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

/// It has one of the last three members.
struct PassKind {
    std::string_view name, layer, letters;
    int last_channel = kernel::NONE_LAST_CHANNEL;  ///< Of the film's, that it needs.
    bool needs_names = false;
    void (*from_samples)(const Samples&, ImagePass&) = nullptr;
    Float3 (*at_point)(const SeenPoint&, const PassSources&) = nullptr;
    PixelMattes::Ranks PixelMattes::* matte = nullptr;
};

#define FILM_KIND(name, NAME, letters, scale) \
    PassKind{#name, #name, letters, kernel::NAME##_LAST_CHANNEL, false, film_pass<kernel::NAME##_CHANNEL>},
#define DERIVED_KIND(name, letters, NEEDS) \
    PassKind{#name, #name, letters, kernel::NEEDS##_LAST_CHANNEL, false, name##_pass},
#define POINT_KIND(pass, channels, named) \
    PassKind{.name = #pass,               \
             .layer = #pass,              \
             .letters = (channels),       \
             .needs_names = (named),      \
             .at_point = pass##_at},
#define MATTE_KIND(pass, crypto) \
    PassKind{.name = #pass, .layer = (crypto), .needs_names = true, .matte = &PixelMattes::pass},
#define NO_KIND(...)
constexpr std::array kinds{FILM_PASSES(FILM_KIND, NO_KIND) DERIVED_PASSES(DERIVED_KIND)
                               TRACED_PASSES(POINT_KIND, MATTE_KIND)};

const PassKind& kind_named(std::string_view name) {
    const auto* found = std::ranges::find(kinds, name, &PassKind::name);
    if (found != kinds.end()) return *found;
    std::string names;
    for (const PassKind& kind : kinds) names += fmt::format("{}, ", kind.name);
    throw InputError(fmt::format("found '{}', expected a pass: {}or all", name, names));
}

using PassesByName = std::map<std::string, ImagePass>;

/// Each kind of tracing is done once, and only if a pass asks for it.
void trace(PassesByName& passes, const Job& job, const PassSources& sources,
           const std::atomic<bool>& abandoned) {
    const SurfaceNames* names = sources.names.get();
    std::vector<std::pair<const PassKind*, ImagePass*>> of_points, mattes;
    for (auto& [name, pass] : passes) {
        const PassKind& kind = kind_named(name);
        pass.values.resize(job.size.pixels() * pass.channel_names.size());
        (kind.matte != nullptr ? mattes : of_points).emplace_back(&kind, &pass);
    }
    if (!of_points.empty()) {
        visit_first_points(job, abandoned, [&](std::size_t pixel, const SeenPoint& seen) {
            for (const auto& [kind, pass] : of_points) {
                const std::size_t channels = kind->letters.size();
                std::copy_n(kind->at_point(seen, sources).begin(), channels, &pass->values[pixel * channels]);
            }
        });
    }
    if (const auto index = passes.find("index"); index != passes.end())
        index->second.attributes["index/manifest"] = index_manifest(index->second, *names);
    if (mattes.empty()) return;
    visit_first_surfaces(job, *names, abandoned, [&](std::size_t pixel, const PixelMattes& seen) {
        for (const auto& [kind, pass] : mattes)
            store_ranks(seen.*kind->matte, &pass->values[pixel * pass->channel_names.size()]);
    });
    for (const auto& [kind, pass] : mattes)
        finish_cryptomatte(*pass, std::string(kind->layer), std::bind_front(&SurfaceNames::name, names));
}

}  // namespace

std::vector<std::string> parse_passes(const std::string& text) {
    std::vector<std::string> names;
    for (const std::string& name : parse_names(lower_case(text))) {
        if (name != "all") {
            names.emplace_back(kind_named(name).name);
            continue;
        }
        for (const PassKind& kind : kinds) names.emplace_back(kind.name);
    }
    return names;
}

std::vector<std::string> channels_of_pass(std::string_view name) {
    const PassKind& kind = kind_named(name);
    if (kind.matte != nullptr) return cryptomatte_channels(kind.layer);
    std::vector<std::string> channels;
    for (const char letter : kind.letters) channels.push_back(fmt::format("{}.{}", kind.layer, letter));
    return channels;
}

bool is_traced_pass(std::string_view name) {
    return kind_named(name).from_samples == nullptr;
}

int channels_for(const RenderSettings& settings) {
    int channels = settings.layers || settings.denoise ? kernel::DENOISER_CHANNELS : kernel::COLOUR_CHANNELS;
    for (const std::string& name : settings.passes)
        channels = std::max(channels, kind_named(name).last_channel + 1);
    return channels > kernel::COLOUR_CHANNELS ? std::max<int>(channels, kernel::DENOISER_CHANNELS) : channels;
}

bool has_masks(const RenderSettings& settings) {
    return std::ranges::any_of(settings.passes, [](const std::string& pass) {
        return kind_named(pass).matte != nullptr || pass == "index";
    });
}

bool has_flow(const RenderSettings& settings) {
    return std::ranges::count(settings.passes, "flow") > 0;
}

PassSources pass_sources(const Scene& scene, const PackedScene& packed, const RenderSettings& settings) {
    PassSources sources{matrices_of(scene.camera, settings)};
    if (std::ranges::any_of(settings.passes,
                            [](const std::string& pass) { return kind_named(pass).needs_names; }))
        sources.names = std::make_shared<SurfaceNames>(scene, packed);
    if (has_flow(settings) && settings.next_scene)
        sources.flow = std::make_shared<OpticalFlow>(scene, settings.next_scene, settings);
    return sources;
}

Passes::Passes(const RenderSettings& settings, const Job& job, PassSources sources)
    : names_(settings.passes.begin(), settings.passes.end()) {
    PassesByName passes;
    for (const std::string& name : names_) {
        if (!is_traced_pass(name)) continue;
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
        if (const auto from_samples = kind_named(name).from_samples)
            from_samples({film, image}, image.passes[name] = {channels_of_pass(name)});
    }
}

}  // namespace equilux
