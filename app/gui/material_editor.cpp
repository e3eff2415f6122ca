#include <algorithm>

#include "app/gui/form_rows.hpp"
#include "app/gui/interface.hpp"
#include "engine/scene/material_parameters.hpp"

namespace equilux::gui {

namespace {

#define CLASSIC_KINDS "Matte\0Mirror\0Glass\0Translucent matte\0Glossy\0Translucent glossy\0"

constexpr std::array<std::string_view, 6> main_parameters{"colour",       "metallic", "roughness",
                                                          "transmission", "index",    "emission"};

/// Returns whether `values` changed.
bool parameter_row(const MaterialParameter& parameter, std::vector<float>& values) {
    using enum MaterialParameter::Kind;
    const std::string name = label_for(parameter.name);
    if (parameter.kind() == Number) {
        const double speed = parameter.most <= 2 ? 0.003 : 0.003 * std::max(std::abs(values[0]), 1.0F);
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

void draw_parameter(Application& app, Item item, const MaterialParameter& parameter) {
    std::vector<float> values = parameter.get(app.document->shot.material(item));
    if (!parameter_row(parameter, values)) return;
    app.editor.edit([&](Shot& shot) {
        MeshMaterial material = shot.material(item);
        parameter.set(material, values);
        shot.set_material(item, material);
    });
}

}  // namespace

void draw_mesh_material(Application& app, Item item) {
    if (MeshMaterial material = app.document->shot.material(item); material.graph) {
        if (draw_graph(app, material.graph))
            app.editor.edit([&](Shot& shot) { shot.set_material(item, material); });
        return;
    }
    for (const std::string_view name : main_parameters) draw_parameter(app, item, material_parameter(name));
    std::string mapped;
    for (const MaterialMap& map : material_maps()) {
        if (app.document->shot.material(item).*map.member)
            mapped.append(mapped.empty() ? "" : ", ") += map.name;
    }
    std::ranges::replace(mapped, '_', ' ');
    if (!mapped.empty()) wrapped("It has textures for: " + mapped + ".");
    static bool all = false;
    if (ImGui::Button(all ? "Fewer parameters###all" : "More parameters###all", {share_of_row(1), 0}))
        all = !all;
    for (const MaterialParameter& parameter : material_parameters()) {
        if (all && std::ranges::count(main_parameters, parameter.name) == 0)
            draw_parameter(app, item, parameter);
    }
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
