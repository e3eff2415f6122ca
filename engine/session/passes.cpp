#include "engine/session/passes.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <string_view>

#include <fmt/core.h>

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

Float3 depth_at(Vec3 point, const CameraMatrices& camera) {
    const auto& [x, y, z, w] = camera.world_to_camera[2];
    return {static_cast<float>(-dot(Vec3{x, y, z}, point) - w)};
}

Float3 position_at(Vec3 point, const CameraMatrices& /*camera*/) {
    return to_float3(point);
}

/// It has one of the last three members.
struct PassKind {
    std::string_view name, layer, letters;
    int last_channel = kernel::NONE_LAST_CHANNEL;  ///< Of the film's, that it needs.
    void (*from_samples)(const Samples&, ImagePass&) = nullptr;
    Float3 (*at_point)(Vec3, const CameraMatrices&) = nullptr;
    PixelMattes::Ranks PixelMattes::* matte = nullptr;
};

#define FILM_KIND(name, NAME, letters, scale) \
    PassKind{#name, #name, letters, kernel::NAME##_LAST_CHANNEL, film_pass<kernel::NAME##_CHANNEL>},
#define DERIVED_KIND(name, letters, NEEDS) \
    PassKind{#name, #name, letters, kernel::NEEDS##_LAST_CHANNEL, name##_pass},
#define POINT_KIND(pass, channels) \
    PassKind{.name = #pass, .layer = #pass, .letters = (channels), .at_point = pass##_at},
#define MATTE_KIND(pass, crypto) PassKind{.name = #pass, .layer = (crypto), .matte = &PixelMattes::pass},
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
void trace(PassesByName& passes, const Job& job, const CameraMatrices& camera, const SurfaceNames* names,
           const std::atomic<bool>& abandoned) {
    std::vector<std::pair<const PassKind*, ImagePass*>> of_points, mattes;
    for (auto& [name, pass] : passes) {
        const PassKind& kind = kind_named(name);
        pass.values.resize(job.size.pixels() * pass.channel_names.size());
        (kind.matte != nullptr ? mattes : of_points).emplace_back(&kind, &pass);
    }
    if (!of_points.empty()) {
        visit_first_points(job, abandoned, [&](std::size_t pixel, Vec3 point) {
            for (const auto& [kind, pass] : of_points) {
                const std::size_t channels = kind->letters.size();
                std::copy_n(kind->at_point(point, camera).begin(), channels, &pass->values[pixel * channels]);
            }
        });
    }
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
    return std::ranges::any_of(settings.passes,
                               [](const std::string& pass) { return kind_named(pass).matte != nullptr; });
}

Passes::Passes(const RenderSettings& settings, const Job& job, const CameraMatrices& camera,
               std::shared_ptr<const SurfaceNames> surface_names)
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
                         [=, this, passes = std::move(passes), names = std::move(surface_names)]() mutable {
                             trace(passes, job, camera, names.get(), abandoned_);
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
