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
#define MEAN_KIND(name) POINT_KIND(name, "Y", false)
// The kernels write them all or none.
#define LOBE_KIND(name, ...) PassKind{#name, #name, "RGB", kernel::ALL_CHANNELS - 1},
#define NO_KIND(...)
constexpr std::array kinds{FILM_PASSES(FILM_KIND, NO_KIND) DERIVED_PASSES(DERIVED_KIND) TRACED_PASSES(
    POINT_KIND, MEAN_KIND, MATTE_KIND) LOBE_PASSES(LOBE_KIND, LOBE_KIND)};

// Checkpoints and finished frames that were made with "all" depend on this list, so it never grows.
constexpr std::array everyday_passes{"albedo",  "normal", "emitted",  "direct", "indirect",
                                     "samples", "depth",  "position", "uv",     "flow",
                                     "index",   "object", "material"};

const PassKind& pass_kind(std::string_view name) {
    static constexpr PassKind group{.letters = "RGB", .is_rendered_apart = true},
        aov{.letters = "RGBA", .is_rendered_apart = true};
    if (name == "groups" || name.starts_with(group_prefix)) return group;
    if (name == "aovs" || name.starts_with(aov_prefix)) return aov;
    const auto* found = std::ranges::find(kinds, name, &PassKind::name);
    if (found != kinds.end()) return *found;
    std::string names;
    for (const PassKind& kind : kinds) names += fmt::format("{}, ", kind.name);
    throw InputError(fmt::format(
        "found '{}', expected a pass: {}lobes, group_NAME, groups, aov_NAME, aovs or all", name, names));
}

std::vector<std::string> parse_passes(const std::string& text) {
    std::vector<std::string> names;
    const std::vector<std::string> typed = split_at_commas(text), tidied = parse_names(text);
    for (std::size_t i = 0; i < typed.size(); ++i) {
        const std::string name = lower_case(tidied[i]);
        if (name == "all") {
            names.insert(names.end(), everyday_passes.begin(), everyday_passes.end());
        } else if (name == "lobes") {
            for (const PassKind& kind : kinds) {
                if (kind.last_channel >= kernel::EMISSION_CHANNEL) names.emplace_back(kind.name);
            }
        } else if (pass_kind(name).is_rendered_apart) {
            // Only what follows the prefix keeps its case.
            const std::size_t prefix = std::min(name.find('_'), name.size());
            names.push_back(name.substr(0, prefix) + without_blanks(typed[i]).substr(prefix));
        } else {
            names.emplace_back(pass_kind(name).name);
        }
    }
    return names;
}

std::vector<std::string> channels_of_pass(std::string_view name) {
    const PassKind& kind = pass_kind(name);
    if (kind.letters.empty()) return cryptomatte_channels(kind.layer);
    std::vector<std::string> channels;
    for (const char letter : kind.letters) channels.push_back(fmt::format("{}.{}", name, letter));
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
        return pass_kind(pass).letters.empty() || pass.ends_with("index");
    });
}

bool has_backflow(const RenderSettings& settings) {
    return std::ranges::count(settings.passes, "backflow") > 0;
}

bool has_flow(const RenderSettings& settings) {
    return std::ranges::count(settings.passes, "flow") > 0;
}

}  // namespace equilux
