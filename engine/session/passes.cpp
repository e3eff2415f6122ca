#include "engine/session/passes.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string_view>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"
#include "engine/session/first_hits.hpp"
#include "engine/session/values.hpp"

namespace equilux {

namespace {

/// What traced passes are made from. Each kind of tracing is done once, and only if a pass asks for it.
struct Sight {
    const Job& job;
    const CameraMatrices& camera;
    const SurfaceNames* names;
    const std::atomic<bool>& abandoned;
    std::vector<std::optional<Vec3>> traced_points;
    Mattes traced_mattes;

    const std::vector<std::optional<Vec3>>& points() {
        if (traced_points.empty()) traced_points = first_points(job, abandoned);
        return traced_points;
    }
    const Mattes& mattes() {
        if (traced_mattes.objects.empty()) traced_mattes = first_surfaces(job, *names, abandoned);
        return traced_mattes;
    }
};

/// What the other passes are made from.
struct Samples {
    const Film& film;
    const Image& image;
};

/// `value` is given a pixel and a channel.
ImagePass make_pass(TileGrid size, std::string_view layer, std::string_view letters, const auto& value) {
    ImagePass pass;
    for (const char letter : letters) pass.channel_names.push_back(fmt::format("{}.{}", layer, letter));
    pass.values.resize(size.pixels() * letters.size());
    for (std::size_t pixel = 0, i = 0; i < pass.values.size(); ++pixel) {
        for (std::size_t channel = 0; channel < letters.size(); ++channel)
            pass.values[i++] = static_cast<float>(value(pixel, channel));
    }
    return pass;
}

ImagePass film_pass(const Image& image, std::string_view layer, std::string_view letters, int first) {
    return make_pass({image.width, image.height}, layer, letters,
                     [&](std::size_t pixel, std::size_t channel) {
                         return image.values[pixel * image.channels + first + channel];
                     });
}

ImagePass indirect_pass(const Samples& from) {
    return make_pass(from.film.grid(), "indirect", "RGB", [&](std::size_t pixel, std::size_t channel) {
        const float* values = &from.image.values[pixel * from.image.channels + channel];
        return std::max(double{values[0]} - values[kernel::EMITTED_CHANNEL] - values[kernel::DIRECT_CHANNEL],
                        0.0);
    });
}

ImagePass depth_pass(Sight& from) {
    const auto& points = from.points();
    const auto& [x, y, z, w] = from.camera.world_to_camera[2];
    const Vec3 backward{x, y, z};
    const double offset = w;
    return make_pass(from.job.size, "depth", "Z", [&](std::size_t pixel, std::size_t) {
        return points[pixel] ? -dot(backward, *points[pixel]) - offset : 0;
    });
}

ImagePass position_pass(Sight& from) {
    const auto& points = from.points();
    return make_pass(from.job.size, "position", "XYZ", [&](std::size_t pixel, std::size_t channel) {
        const auto [x, y, z] = points[pixel].value_or(Vec3{});
        return std::array{x, y, z}[channel];
    });
}

ImagePass object_pass(Sight& from) {
    return cryptomatte_pass("CryptoObject", from.mattes().objects,
                            std::bind_front(&SurfaceNames::name, from.names));
}

ImagePass material_pass(Sight& from) {
    return cryptomatte_pass("CryptoMaterial", from.mattes().materials,
                            std::bind_front(&SurfaceNames::name, from.names));
}

ImagePass samples_pass(const Samples& from) {
    const auto counts = from.film.sample_counts();
    return make_pass(from.film.grid(), "samples", "Y",
                     [&](std::size_t pixel, std::size_t) { return counts[pixel]; });
}

struct PassKind {
    std::string_view name;
    int last_channel;  ///< Of the film's, that it needs.
    ImagePass (*make)(const Samples&) = nullptr;
    ImagePass (*trace)(Sight&) = nullptr;
};

#define FILM_KIND(name, NAME, letters, scale)                                          \
    PassKind{#name, kernel::NAME##_LAST_CHANNEL, [](const Samples& from) {             \
                 return film_pass(from.image, #name, letters, kernel::NAME##_CHANNEL); \
             }},
#define DERIVED_KIND(name, NEEDS) PassKind{#name, kernel::NEEDS##_LAST_CHANNEL, name##_pass},
#define TRACED_KIND(name) PassKind{#name, kernel::NONE_LAST_CHANNEL, nullptr, name##_pass},
#define NO_KIND(...)
constexpr std::array kinds{FILM_PASSES(FILM_KIND, NO_KIND) DERIVED_PASSES(DERIVED_KIND)
                               TRACED_PASSES(TRACED_KIND)};

const PassKind& kind_named(std::string_view name) {
    const auto* found = std::ranges::find(kinds, name, &PassKind::name);
    if (found != kinds.end()) return *found;
    std::string names;
    for (const PassKind& kind : kinds) names += fmt::format("{}, ", kind.name);
    throw InputError(fmt::format("found '{}', expected a pass: {}or all", name, names));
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

int channels_for(const RenderSettings& settings) {
    int channels = settings.layers || settings.denoise ? kernel::DENOISER_CHANNELS : kernel::COLOUR_CHANNELS;
    for (const std::string& name : settings.passes)
        channels = std::max(channels, kind_named(name).last_channel + 1);
    return channels > kernel::COLOUR_CHANNELS ? std::max<int>(channels, kernel::DENOISER_CHANNELS) : channels;
}

std::shared_ptr<const SurfaceNames> surface_names_for(const RenderSettings& settings, const Scene& scene,
                                                      const PackedScene& packed) {
    const auto needs_names = [](const std::string& pass) { return pass == "object" || pass == "material"; };
    return std::ranges::any_of(settings.passes, needs_names) ? std::make_shared<SurfaceNames>(scene, packed)
                                                             : nullptr;
}

Passes::Passes(const RenderSettings& settings, const Job& job, const CameraMatrices& camera,
               std::shared_ptr<const SurfaceNames> surface_names)
    : names_(settings.passes.begin(), settings.passes.end()) {
    const auto is_traced = [](const std::string& name) { return kind_named(name).trace != nullptr; };
    // Under a time limit the tracing would take the place of a CPU's samples.
    const bool at_once = !settings.seconds && std::ranges::any_of(names_, is_traced);
    traced_ = std::async(at_once ? std::launch::async : std::launch::deferred,
                         [=, this, surface_names = std::move(surface_names)] {
                             Sight sight{job, camera, surface_names.get(), abandoned_};
                             std::map<std::string, ImagePass> passes;
                             for (const std::string& name : names_) {
                                 if (is_traced(name)) passes[name] = kind_named(name).trace(sight);
                             }
                             return passes;
                         });
}

void Passes::add_to(Image& image, const Film& film) {
    image.passes = traced_.get();
    for (const std::string& name : names_) {
        if (const auto make = kind_named(name).make) image.passes[name] = make({film, image});
    }
}

}  // namespace equilux
