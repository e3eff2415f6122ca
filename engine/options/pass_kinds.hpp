#pragma once

#include "engine/options/settings.hpp"

namespace equilux {

/// One line of kernels/passes.h.
struct PassKind {
    std::string_view name, layer;
    std::string_view letters;                      ///< None for a Cryptomatte.
    int last_channel = kernel::NONE_LAST_CHANNEL;  ///< Of the film's, that it needs.
    bool is_traced = false;                        ///< By the host, so that it needs nothing of the film.
    bool needs_names = false;
    bool is_rendered_apart = false;  ///< A light group or an AOV, which has no line there.
};

inline constexpr std::string_view group_prefix = "group_", aov_prefix = "aov_";

const PassKind& pass_kind(std::string_view name);

/// Names joined by commas, where "all" is the everyday passes, and "lobes" is LOBE_PASSES. Throws
/// InputError, listing the passes, for any other name.
std::vector<std::string> parse_passes(const std::string& text);

/// As an EXR names them.
std::vector<std::string> channels_of_pass(std::string_view name);

/// How many channels the film needs for the settings' passes, layers and denoising.
int channels_for(const RenderSettings& settings);

/// Whether a pass depends on the names of objects or materials.
bool has_masks(const RenderSettings& settings);

bool has_flow(const RenderSettings& settings);
bool has_backflow(const RenderSettings& settings);

}  // namespace equilux
