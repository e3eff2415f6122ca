#include "engine/options/pass_kinds.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/film/cryptomatte.hpp"
#include "engine/options/values.hpp"

namespace equilux {

#define FILM_KIND(name, NAME, letters, scale) PassKind{#name, #name, letters, kernel::NAME##_LAST_CHANNEL},
#define DERIVED_KIND(name, letters, NEEDS) PassKind{#name, #name, letters, kernel::NEEDS##_LAST_CHANNEL},
#define POINT_KIND(name, letters, named) \
    PassKind{#name, #name, letters, kernel::NONE_LAST_CHANNEL, true, named},
#define MATTE_KIND(name, layer) PassKind{#name, layer, "", kernel::NONE_LAST_CHANNEL, true, true},
#define NO_KIND(...)
constexpr std::array kinds{FILM_PASSES(FILM_KIND, NO_KIND) DERIVED_PASSES(DERIVED_KIND)
                               TRACED_PASSES(POINT_KIND, MATTE_KIND)};

const PassKind& pass_kind(std::string_view name) {
    const auto* found = std::ranges::find(kinds, name, &PassKind::name);
    if (found != kinds.end()) return *found;
    std::string names;
    for (const PassKind& kind : kinds) names += fmt::format("{}, ", kind.name);
    throw InputError(fmt::format("found '{}', expected a pass: {}or all", name, names));
}

std::vector<std::string> parse_passes(const std::string& text) {
    std::vector<std::string> names;
    for (const std::string& name : parse_names(lower_case(text))) {
        if (name != "all") {
            names.emplace_back(pass_kind(name).name);
            continue;
        }
        for (const PassKind& kind : kinds) names.emplace_back(kind.name);
    }
    return names;
}

std::vector<std::string> channels_of_pass(std::string_view name) {
    const PassKind& kind = pass_kind(name);
    if (kind.letters.empty()) return cryptomatte_channels(kind.layer);
    std::vector<std::string> channels;
    for (const char letter : kind.letters) channels.push_back(fmt::format("{}.{}", kind.layer, letter));
    return channels;
}

int channels_for(const RenderSettings& settings) {
    int channels = settings.layers || settings.denoise ? kernel::DENOISER_CHANNELS : kernel::COLOUR_CHANNELS;
    for (const std::string& name : settings.passes)
        channels = std::max(channels, pass_kind(name).last_channel + 1);
    return channels > kernel::COLOUR_CHANNELS ? std::max<int>(channels, kernel::DENOISER_CHANNELS) : channels;
}

bool has_masks(const RenderSettings& settings) {
    return std::ranges::any_of(settings.passes, [](const std::string& pass) {
        return pass_kind(pass).letters.empty() || pass == "index";
    });
}

bool has_flow(const RenderSettings& settings) {
    return std::ranges::count(settings.passes, "flow") > 0;
}

}  // namespace equilux
