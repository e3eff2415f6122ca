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

/// What passes are made from. The host's tracing is done once, and only if a pass asks for it.
struct Sources {
    const Job& job;
    const Film& film;
    const SurfaceNames* names;
    const Image& image;
    std::vector<std::optional<Vec3>> traced_points;
    Mattes traced_mattes;

    const std::vector<std::optional<Vec3>>& points() {
        if (traced_points.empty()) traced_points = first_points(job);
        return traced_points;
    }
    const Mattes& mattes() {
        if (traced_mattes.objects.empty()) traced_mattes = first_surfaces(job, *names);
        return traced_mattes;
    }
};

/// `value` is given a pixel and a channel.
ImagePass make_pass(const Image& image, std::string_view layer, std::string_view letters,
                    const std::function<double(std::size_t, std::size_t)>& value) {
    ImagePass pass;
    for (const char letter : letters) pass.channel_names.push_back(fmt::format("{}.{}", layer, letter));
    pass.values.resize(static_cast<std::size_t>(image.width) * image.height * letters.size());
    for (std::size_t i = 0; i < pass.values.size(); ++i)
        pass.values[i] = static_cast<float>(value(i / letters.size(), i % letters.size()));
    return pass;
}

ImagePass film_pass(const Image& image, std::string_view layer, std::string_view letters, int first) {
    return make_pass(image, layer, letters, [&](std::size_t pixel, std::size_t channel) {
        return image.values[pixel * image.channels + first + channel];
    });
}

ImagePass indirect_pass(Sources& from) {
    return make_pass(from.image, "indirect", "RGB", [&](std::size_t pixel, std::size_t channel) {
        const float* values = &from.image.values[pixel * from.image.channels + channel];
        return std::max(double{values[0]} - values[kernel::EMITTED_CHANNEL] - values[kernel::DIRECT_CHANNEL],
                        0.0);
    });
}

ImagePass depth_pass(Sources& from) {
    const auto& points = from.points();
    const auto& [x, y, z, w] = from.image.camera->world_to_camera[2];
    const Vec3 backward{x, y, z};
    const double offset = w;
    return make_pass(from.image, "depth", "Z", [&](std::size_t pixel, std::size_t) {
        return points[pixel] ? -dot(backward, *points[pixel]) - offset : 0;
    });
}

ImagePass position_pass(Sources& from) {
    const auto& points = from.points();
    return make_pass(from.image, "position", "XYZ", [&](std::size_t pixel, std::size_t channel) {
        const auto [x, y, z] = points[pixel].value_or(Vec3{});
        return std::array{x, y, z}[channel];
    });
}

ImagePass object_pass(Sources& from) {
    return cryptomatte_pass("CryptoObject", from.mattes().objects,
                            std::bind_front(&SurfaceNames::name, from.names));
}

ImagePass material_pass(Sources& from) {
    return cryptomatte_pass("CryptoMaterial", from.mattes().materials,
                            std::bind_front(&SurfaceNames::name, from.names));
}

ImagePass samples_pass(Sources& from) {
    const auto counts = from.film.sample_counts();
    return make_pass(from.image, "samples", "Y",
                     [&](std::size_t pixel, std::size_t) { return counts[pixel]; });
}

struct PassKind {
    std::string_view name;
    int last_channel;  ///< Of the film's, that it needs.
    ImagePass (*make)(Sources&);
};

#define FILM_KIND(name, NAME, letters, scale)    \
    PassKind{#name, kernel::NAME##_LAST_CHANNEL, \
             [](Sources& from) { return film_pass(from.image, #name, letters, kernel::NAME##_CHANNEL); }},
#define DERIVED_KIND(name, NEEDS) PassKind{#name, kernel::NEEDS##_LAST_CHANNEL, name##_pass},
#define NO_KIND(...)
constexpr std::array kinds{FILM_PASSES(FILM_KIND, NO_KIND) DERIVED_PASSES(DERIVED_KIND)};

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

void add_passes(const RenderSettings& settings, const Job& job, const Film& film, const SurfaceNames* names,
                Image& image) {
    Sources sources{job, film, names, image};
    for (const std::string& name : settings.passes) {
        if (!image.passes.contains(name)) image.passes[name] = kind_named(name).make(sources);
    }
}

}  // namespace equilux
