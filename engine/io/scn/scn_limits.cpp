#include "engine/io/scn/scn_limits.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace equilux {

bool read_limits(TextLines& lines, const std::string& keyword, Scene& scene) {
    PathLimits& limits = scene.limits;
    if (keyword == "clamp") {
        scene.clamp = lines.number("the brightest indirect light", not_negative);
        if (lines.at_number()) limits.direct_clamp = lines.number("the brightest direct light", not_negative);
    } else if (keyword == "regularise") {
        scene.regularise = true;
    } else if (keyword == "filterglossy") {
        limits.filter_glossy = lines.number("how much to roughen", not_negative);
    } else if (keyword == "bounces") {
        do {
            const auto* kind = std::ranges::find(bounce_kinds, lines.keyword(), &BounceKind::name);
            if (kind == bounce_kinds.end())
                lines.fail_expecting("diffuse, glossy, transmission or transparent");
            limits.*kind->limit =
                static_cast<int>(lines.whole_number("the most bounces", depth_limit, "the limit is 1024"));
        } while (!lines.at_line_end());
    } else if (keyword == "nocaustics") {
        do {
            const std::string kind = lines.keyword();
            if (kind != "reflective" && kind != "refractive")
                lines.fail_expecting("reflective or refractive");
            (kind == "reflective" ? limits.reflective_caustics : limits.refractive_caustics) = false;
        } while (!lines.at_line_end());
    } else {
        return false;
    }
    return true;
}

std::string limit_lines(const Scene& scene) {
    const PathLimits& limits = scene.limits;
    std::string text;
    if (limits.direct_clamp > 0) {
        text += fmt::format("clamp {} {}\n", scene.clamp, limits.direct_clamp);
    } else if (scene.clamp > 0) {
        text += fmt::format("clamp {}\n", scene.clamp);
    }
    if (scene.regularise) text += "regularise\n";
    if (limits.filter_glossy > 0) text += fmt::format("filterglossy {}\n", limits.filter_glossy);
    for (const auto& [name, limit] : bounce_kinds) {
        if (limits.*limit != depth_limit) text += fmt::format("bounces {} {}\n", name, limits.*limit);
    }
    if (!limits.reflective_caustics) text += "nocaustics reflective\n";
    if (!limits.refractive_caustics) text += "nocaustics refractive\n";
    return text;
}

}  // namespace equilux
