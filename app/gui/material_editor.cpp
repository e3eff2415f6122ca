#include <algorithm>

#include "app/gui/form_rows.hpp"
#include "app/gui/interface.hpp"
#include "engine/scene/material_parameters.hpp"
#include "engine/scene/shader_graph.hpp"

namespace equilux::gui {

namespace {

#define CLASSIC_KINDS "Matte\0Mirror\0Glass\0Translucent matte\0Glossy\0Translucent glossy\0"

constexpr std::array<std::string_view, 6> main_parameters{"colour",       "metallic", "roughness",
                                                          "transmission", "index",    "emission"};

/// Returns whether `values` changed.
bool values_row(const std::string& name, const MaterialParameter& parameter, std::vector<float>& values) {
    using enum MaterialParameter::Kind;
    if (parameter.kind() == Number) {
        // The density that suits a scene depends on its size, and may be far under 1.
        const float finest = parameter.name == "medium" ? 0.01F : 1;
        const double speed = parameter.most <= 2 ? 0.003 : 0.003 * std::max(std::abs(values[0]), finest);
        return number_row(name.c_str(), values[0], speed, parameter.least, parameter.most);
    }
    if (parameter.kind() == Colour) {
        Rgb colour{values[0], values[1], values[2]};
        bool changed = colour_row(name.c_str(), colour, parameter.most > 1);
        if (parameter.name == "emission" && !colour.is_black()) changed |= strength_row(colour);
        values = {colour.r, colour.g, colour.b};
        return changed;
    }
    label(name);
    ImGui::PushID(name.c_str());
    int choice = static_cast<int>(values[0]);
    const bool changed = parameter.kind() == Program
                             ? ImGui::Combo("##kind", &choice, "Layered\0" CLASSIC_KINDS)
                         : parameter.kind() == Mode ? segments({"Opaque", "Mask", "Blend"}, choice)
                                                    : segments({"No", "Yes"}, choice);
    ImGui::PopID();
    values[0] = static_cast<float>(choice);
    return changed;
}

void draw_parameter(Application& app, const std::string& name, const MaterialParameter& parameter,
                    MeshMaterial& material) {
    std::vector<float> values = parameter.get(material);
    try {
        if (values_row(name, parameter, values)) parameter.set(material, values);
    } catch (const InputError& error) {
        app.editor.refuse(error);
    }
}

void draw_parameters(Application& app, MeshMaterial& material) {
    for (const std::string_view name : main_parameters)
        draw_parameter(app, label_for(name), material_parameter(name), material);
    draw_parameter_group(app, "subsurface", "Subsurface", material);
    draw_parameter_group(app, "medium", "Medium", material);
    std::string mapped;
    for (const MaterialMap& map : material_maps()) {
        if (material.*map.member) mapped.append(mapped.empty() ? "" : ", ") += map.name;
    }
    std::ranges::replace(mapped, '_', ' ');
    if (!mapped.empty()) wrapped("It has textures for: " + mapped + ".");
    static bool all = false;
    if (ImGui::Button(all ? "Fewer parameters###all" : "More parameters###all", {share_of_row(1), 0}))
        all = !all;
    for (const MaterialParameter& parameter : material_parameters()) {
        const bool is_in_group =
            parameter.name.starts_with("subsurface") || parameter.name.starts_with("medium");
        if (all && !is_in_group && std::ranges::count(main_parameters, parameter.name) == 0)
            draw_parameter(app, label_for(parameter.name), parameter, material);
    }
}

}  // namespace

void draw_parameter_group(Application& app, const std::string& group, const std::string& title,
                          MeshMaterial& material) {
    const MaterialParameter& amount = material_parameter(group);
    draw_parameter(app, title, amount, material);
    if (amount.is_default(material)) return;
    ImGui::PushID(group.c_str());
    for (const MaterialParameter& parameter : material_parameters()) {
        if (parameter.name.starts_with(group + '_'))
            draw_parameter(app, "  " + label_for(parameter.name.substr(group.size() + 1)), parameter,
                           material);
    }
    ImGui::PopID();
}

void draw_mesh_material(Application& app, Item item) {
    MeshMaterial material = app.document->shot.material(item);
    if (material.graph) {
        draw_graph(app, material.graph);
        if (!material.graph->volume) draw_parameter_group(app, "medium", "Medium", material);
    } else {
        draw_parameters(app, material);
    }
    if (material != app.document->shot.material(item))
        app.editor.edit([&](Shot& shot) { shot.set_material(item, material); });
}

void draw_sphere_material(Material& material) {
    colour_row("Emission", material.emission, true);
    if (!material.emission.is_black()) {
        strength_row(material.emission);
        return wrapped("A sphere that emits reflects nothing.");
    }
    label("Material");
    int kind = static_cast<int>(material.kind);
    ImGui::Combo("##kind", &kind, CLASSIC_KINDS);
    material.kind = static_cast<MaterialKind>(kind);
    colour_row("Colour", material.colour, false);
    if (material.kind == MaterialKind::Glass) number_row("Index", material.index, 0.003, 0.1, 10);
    if (is_glossy(material.kind)) number_row("Exponent", material.exponent, 0, 0, 1e6);
    if (is_translucent(material.kind)) number_row("Transparency", material.transparency, 0.003, 0, 1);
    if (has_interior(material.kind)) {
        number_row("Scattering", material.interior.scattering, 0, 0, largest_magnitude);
        number_row("Absorption", material.interior.absorption, 0, 0, largest_magnitude);
    }
}

}  // namespace equilux::gui
