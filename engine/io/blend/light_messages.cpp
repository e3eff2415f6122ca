#include "engine/io/blend/light_messages.hpp"

#include <algorithm>

#include "engine/base/error.hpp"
#include "kernels/types.h"

namespace equilux::blender {

SceneLamp lamp_of(const Json& source) {
    const auto* kind = std::ranges::find(lamp_kind_names, source.at("kind").get<std::string>());
    if (kind == lamp_kind_names.end()) throw InputError("a lamp is of no known kind");
    return {.kind = static_cast<LampKind>(kind - lamp_kind_names.begin()),
            .intensity = colour_of(source.at("intensity")),
            .position = vector_of(source.at("position")),
            .direction = vector_of(source.at("direction")),
            .inner_angle = source.value("inner_angle", 0.0F),
            .outer_angle = source.value("outer_angle", 0.0F),
            .radius = source.value("radius", 0.0F),
            .sun_angle = source.value("sun_angle", 0.0F),
            .width = source.value("width", 0.0F),
            .height = source.value("height", 0.0F),
            .up = vector_of(source.at("up")),
            .shape{.has_soft_falloff = source.value("soft_falloff", false),
                   .is_hollow = source.value("hollow", false),
                   .has_smooth_edge = true,
                   .stretch_x = source.value("stretch_x", 1.0F),
                   .stretch_y = source.value("stretch_y", 1.0F),
                   .spread = source.value("spread", 0.0F)},
            .rules = rules_of(source, {})};
}

LightRules rules_of(const Json& source, const LightRules& usual) {
    return {source.value("camera_visible", usual.camera_visible),
            source.value("diffuse_visible", usual.diffuse_visible),
            source.value("glossy_visible", usual.glossy_visible),
            source.value("transmission_visible", usual.transmission_visible),
            source.value("scatter_visible", usual.scatter_visible),
            source.value("casts_shadow", usual.casts_shadow),
            source.value("met_by_rays", usual.is_met_by_rays),
            source.value("subtracts", usual.subtracts),
            source.value("most_bounces", usual.most_bounces),
            links_of(source)};
}

Links links_of(const Json& source) {
    const Links links{source.value("light_link", 0), source.value("shadow_link", 0),
                      source.value("unlit_by", 0U), source.value("unshadowed_for", 0U)};
    if (std::min(links.light, links.shadow) < 0 || std::max(links.light, links.shadow) > kernel::LINK_LIMIT)
        throw InputError("a light has a link of no known number");
    return links;
}

}  // namespace equilux::blender
