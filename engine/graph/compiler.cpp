// Makes a graph's programs, and finds its traits.

#include "engine/graph/compiler.hpp"

#include <algorithm>

#include "engine/graph/lowering.hpp"
#include "engine/graph/validation.hpp"
#include "kernels/types.h"

namespace equilux {

namespace {

constexpr float faint_roughness = 0.2F;  // a faint highlight has to be this sharp to throw a caustic

bool may_be_under(const Operand& number, float bound) {
    return !number.is_constant() || number.constant[0] < bound;
}

bool may_be_over(const Operand& number, float bound) {
    return !number.is_constant() || number.constant[0] > bound;
}

void add_traits(const Step& closure, GraphTraits& traits) {
    const std::string_view type = closure.type->name;
    const bool is_principled = type == "principled", is_glass = type == "glass" || type == "refraction";
    traits.has_hair |= type.ends_with("hair");
    traits.has_holdout |= type == "holdout";
    traits.is_translucent |= type == "translucent" || type.ends_with("hair");
    if (!is_principled && !is_glass && type != "glossy" && type != "metallic") return;
    const Operand& roughness = closure["roughness"];
    if (is_glass || (is_principled && may_be_over(closure["transmission_weight"], 0) &&
                     may_be_under(closure["metallic"], 1))) {
        traits.is_translucent = traits.has_glass = traits.has_strong_narrow_lobe = true;
        traits.has_smooth_glass |= may_be_under(roughness, DELTA_ROUGHNESS);
    }
    traits.has_strong_narrow_lobe |= may_be_under(roughness, NARROW_ROUGHNESS) &&
                                     (!is_principled || may_be_over(closure["metallic"], 0.2F));
    const bool coat_shines = is_principled && may_be_over(closure["coat_weight"], 0) &&
                             may_be_under(closure["coat_roughness"], faint_roughness);
    traits.has_narrow_lobe |=
        traits.has_strong_narrow_lobe || coat_shines || may_be_under(roughness, faint_roughness);
}

bool goes_beneath(const Step& closure) {
    const std::string_view type = closure.type->name;
    if (type == "subsurface") return may_be_over(closure["scale"], 0);
    return type == "principled" && may_be_over(closure["subsurface_weight"], 0) &&
           may_be_over(closure["subsurface_scale"], 0);
}

bool is_of_volume(const Step& closure) {
    return closure.type->name.find("volume") != std::string_view::npos;
}

std::vector<Step> transparent_parts(std::span<const Step> closures, Lowering& lowering) {
    std::vector<Step> parts;
    for (const Step& closure : closures) {
        if (closure.type->name == "transparent" && !closure["colour"].is(0)) parts.push_back(closure);
        if (closure.type->name != "principled" || !may_be_under(closure["alpha"], 1)) continue;
        const Step shares =
            Step::of("share_weight", {{"weight", closure["weight"]}, {"fac", closure["alpha"]}});
        parts.push_back(Step::of("transparent", {{"weight", lowering.add(shares)[0]}}));
    }
    return parts;
}

/// Only its alpha, its coat and its sheen dim a Principled closure's light.
Step glow_of(Step principled, Lowering& lowering) {
    if (principled["coat_weight"].is(0) && principled["sheen_weight"].is(0)) {
        const Step shares =
            Step::of("share_weight", {{"weight", principled["weight"]}, {"fac", principled["alpha"]}});
        return Step::of("emission", {{"weight", lowering.add(shares)[1]},
                                     {"colour", principled["emission_colour"]},
                                     {"strength", principled["emission_strength"]}});
    }
    for (const std::string_view name : {"base_colour", "metallic", "roughness", "transmission_weight"})
        principled[name] = {};
    return principled;
}

std::vector<Step> glowing_parts(std::span<const Step> closures, Lowering& lowering) {
    std::vector<Step> parts;
    for (const Step& closure : closures) {
        if (closure.type->name == "emission" && !closure["colour"].is(0) && !closure["strength"].is(0))
            parts.push_back(closure);
        if (closure.type->name == "principled" && !closure["emission_colour"].is(0) &&
            !closure["emission_strength"].is(0))
            parts.push_back(glow_of(closure, lowering));
    }
    return parts;
}

std::optional<Rgb> even_emission(std::span<const Step> parts) {
    Float3 sum{};
    for (const Step& part : parts) {
        if (part.type->name != "emission" || !std::ranges::all_of(part.inputs, &Operand::is_constant))
            return std::nullopt;
        for (std::size_t i = 0; i < sum.size(); ++i)
            sum[i] +=
                part["colour"].constant[i] * (part["strength"].constant[0] * part["weight"].constant[0]);
    }
    for (float& level : sum) level = level > 0 ? std::min(level, 1e15F) : 0;
    return Rgb{sum[0], sum[1], sum[2]};
}

/// The roots that tilt the point's normal as the displacement would.
std::vector<Step> bump_from_displacement(const ShaderGraph& graph, Lowering lowering) {
    if (!graph.displacement || graph.displacement_method == DisplacementMethod::Displacement) return {};
    const Step tilt = Step::of("set_normal", {{"normal", lowering.bumped_normal()}});
    if (graph.displacement_method == DisplacementMethod::Bump) return {tilt};
    const std::vector<Operand> saved = lowering.add(Step::of("undisplace"));
    // The first root is there only to make that step come before the bump's.
    return {Step::of("height", {{"displacement", saved[0]}}), tilt,
            Step::of("redisplace",
                     {{"position", saved[0]}, {"first_step", saved[1]}, {"second_step", saved[2]}})};
}

bool reads_camera(const Steps& steps, std::span<const Step> roots) {
    return steps.reads(roots, {"camera_data", "vector_transform"}) ||
           steps.reads_output(roots, "texture_coordinate", {"camera", "window"});
}

VolumeTraits volume_traits(const ShaderGraph& graph, const Steps& steps, std::span<const Step> closures) {
    VolumeTraits traits{.varies = steps.reads(closures, {"texture_coordinate", "geometry", "camera_data",
                                                         "fresnel", "layer_weight", "light_falloff"}) ||
                                  steps.reads_output(closures, "light_path", {"ray_length"}),

                        .reads_camera = reads_camera(steps, closures),
                        .differs_by_ray = steps.reads(closures, {"light_path"})};
    traits.reads_placement = traits.reads_camera || steps.reads(closures, {"geometry", "object_info",
                                                                           "light_path", "light_falloff"});
    if (steps.reads(closures, {"principled_volume"}))
        traits.read_attributes = {kernel::ATTRIBUTE_DENSITY, kernel::ATTRIBUTE_TEMPERATURE};
    if (steps.reads(closures, {"object_info"}))
        traits.read_attributes.insert({kernel::ATTRIBUTE_OBJECT_COLOUR, kernel::ATTRIBUTE_OBJECT_INDEX,
                                       kernel::ATTRIBUTE_OBJECT_RANDOM});
    for (const GraphNode& node : graph.nodes) {
        if (!node.attribute.empty()) traits.read_attributes.insert(attribute_id(node.attribute));
    }
    int phases = 0;
    for (const Step& closure : closures) {
        const auto has = [&](std::string_view input) {
            return closure.type->input(input) >= 0 && !closure[input].is(0);
        };
        traits.glows |= has("strength") || has("emission_strength") || has("blackbody_intensity") ||
                        has("emission_coefficients");
        if (closure.type->input("anisotropy") >= 0) ++phases;
        if (has("phase") &&
            closure.type->inputs[0].words.at(static_cast<std::size_t>(closure["phase"].constant[0])) == "mie")
            ++phases;
    }
    traits.differs_by_ray |= phases > 1;
    return traits;
}

bool is_plainly_transparent(std::span<const Step> closures) {
    return closures.size() == 1 && closures[0].type->name == "transparent" && closures[0]["weight"].is(1) &&
           closures[0]["colour"].is(1);
}

GraphProgram program_of(const ShaderGraph& graph, const Steps& steps, std::span<const Step> roots) {
    if (roots.empty()) return {};
    return assemble({.is_z_up = graph.z_up,
                     .takes_steps = steps.reads(roots, {"bump", "wireframe"}),
                     .reads_camera = reads_camera(steps, roots)},
                    steps, roots);
}

}  // namespace

std::shared_ptr<const ShaderGraph> compile_graph(ShaderGraph source) {
    const auto graph = std::make_shared<ShaderGraph>(std::move(source));
    const std::vector<int> order = checked_order(*graph);
    Steps steps;
    Lowering lowering(*graph, order, steps, 0);
    std::vector<Step> closures = lowering.closures(graph->surface), medium = lowering.closures(graph->volume);
    std::erase_if(closures, is_of_volume);
    std::erase_if(medium, [](const Step& closure) {
        return !is_of_volume(closure) && closure.type->name != "emission";
    });
    const std::vector<Step> glow = glowing_parts(closures, lowering);
    std::vector<Step> surface = bump_from_displacement(*graph, Lowering(*graph, order, steps, 1));
    surface.insert(surface.end(), closures.begin(), closures.end());
    if (surface.empty()) surface.push_back(Step::of("emission", {{"strength", {}}}));
    graph->surface_program = program_of(*graph, steps, surface);
    graph->shadow_program = program_of(*graph, steps, transparent_parts(closures, lowering));
    graph->emission_program = program_of(*graph, steps, glow);
    graph->volume_program = program_of(*graph, steps, medium);
    graph->displacement_program = {};
    if (graph->displacement && graph->displacement_method != DisplacementMethod::Bump) {
        const Operand offset = lowering.value_of(graph->displacement, SocketKind::Vector);
        graph->displacement_program =
            program_of(*graph, steps, std::array{Step::of("give_vector", {{"vector", offset}})});
    }

    GraphTraits& traits = graph->traits = {};
    for (const Step& closure : closures) add_traits(closure, traits);
    for (const Step& closure : closures) {
        if (!goes_beneath(closure)) continue;
        const Operand& normal = closure["normal"];
        traits.has_subsurface = true;
        traits.has_bumpy_subsurface |=
            graph->displacement || normal.is_constant() || steps[normal.step].type->name != "geometry";
    }
    traits.has_no_surface = graph->volume && (closures.empty() || is_plainly_transparent(closures));
    traits.volume = volume_traits(*graph, steps, medium);
    traits.depends_on_path =
        steps.reads(closures, {"light_path", "light_falloff", "ambient_occlusion", "bevel"});
    traits.emission_needs_rays = steps.reads(glow, {"ambient_occlusion", "bevel"});
    traits.depends_on_direction =
        steps.reads(glow, {"texture_coordinate", "geometry", "camera_data", "fresnel", "layer_weight"});
    traits.even_emission = even_emission(glow);
    return graph;
}

}  // namespace equilux
