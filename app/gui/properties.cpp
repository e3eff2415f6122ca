// The values of whatever is selected.

#include <algorithm>

#include "app/gui/form_rows.hpp"
#include "app/gui/interface.hpp"

namespace equilux::gui {

namespace {

void draw_sphere(Application& app, Item item) {
    const double speed = drag_per_pixel * app.document->scale();
    const Sphere before = app.document->shot.scene.spheres[item.index];
    Sphere sphere = before;
    point_row("Centre", sphere.centre, speed);
    number_row("Radius", sphere.radius, std::min(0.005 * sphere.radius, speed), smallest_magnitude,
               largest_magnitude);
    if (!sphere.surface) draw_sphere_material(sphere.material);
    if (sphere == before) return;
    app.editor.edit([&](Shot& shot) {
        shot.set_position(item, sphere.centre);
        shot.scene.spheres[item.index] = sphere;
    });
}

void draw_placement(Application& app, Item item) {
    const Shot& shown = app.document->shot;
    Placement placement = shown.store.placement(item);
    const Vec3 unit_move = shown.position_change(item, {drag_per_pixel * app.document->scale(), 0, 0});
    bool changed = point_row(item.kind == Item::Kind::Node ? "Move by" : "Position", placement.position,
                             length(unit_move));
    changed |= point_row("Rotation", placement.rotation, 0.5, "%.4g°");
    const bool only_light = shown.light(item) != nullptr && app.selection.marks().materials.empty();
    if (!only_light) changed |= point_row("Scale", placement.scale, 0.003 * length(placement.scale), "%.4g");
    if (changed) app.editor.edit([&](Shot& shot) { shot.set_placement(item, placement); });
}

void draw_light(Application& app, Item item) {
    const double speed = drag_per_pixel * app.document->scale();
    const SceneLamp before = *app.document->shot.light(item);
    SceneLamp light = before;
    if (item.kind == Item::Kind::Lamp) {
        point_row("Position", light.position, speed);
        if (light.kind != LampKind::Point)
            point_row("Direction", light.direction, 0.003 * length(light.direction), "%.3g");
    }
    colour_row("Intensity", light.intensity, true);
    strength_row(light.intensity);
    if (light.kind == LampKind::Sun) {
        angle_row("Sun's width", light.sun_angle, 0, 180);
    } else if (light.kind == LampKind::Rectangle) {
        number_row("Width", light.width, speed, smallest_magnitude, largest_magnitude);
        number_row("Height", light.height, speed, smallest_magnitude, largest_magnitude);
    } else {
        number_row("Radius", light.radius, speed, light.kind == LampKind::Disc ? smallest_magnitude : 0,
                   largest_magnitude);
    }
    if (light.kind == LampKind::Spot) {
        if (angle_row("Inner angle", light.inner_angle, 0, 90))
            light.outer_angle = std::max(light.outer_angle, light.inner_angle);
        if (angle_row("Outer angle", light.outer_angle, 0, 90))
            light.inner_angle = std::min(light.outer_angle, light.inner_angle);
    }
    if (light.graph) draw_graph(app, light.graph);
    if (light != before) app.editor.edit([&](Shot& shot) { shot.set_light(item, light); });
}

void draw_materials(Application& app, Item item) {
    const std::vector<Item> materials = app.selection.marks().materials;
    if (materials.empty()) return;
    const auto found = std::ranges::find(materials, app.selection.material.value_or(item));
    const Item material = found == materials.end() ? materials.front() : *found;
    if (item != material) {
        const Scene& scene = app.document->shot.scene;
        const float arrow = materials.size() > 1 ? ImGui::GetFrameHeight() : 0;
        label("Material");
        const float end = ImGui::GetCursorPosX() + share_of_row(1) - arrow;
        shortened(name_of(scene, material), share_of_row(1) - arrow, colour::text, Font::Medium);
        if (arrow > 0 && begin_choices("##materials", end)) {
            for (const Item other : materials) {
                if (entry(name_of(scene, other), other == material)) app.selection.material = other;
            }
            ImGui::EndCombo();
        }
    }
    draw_mesh_material(app, material);
}

void draw_item_heading(Application& app, Item item) {
    const Scene& scene = app.document->shot.scene;
    const bool hides = item.kind == Item::Kind::Node;
    const float button = em(4), box = hides ? em(5.4) : 0, left = share_of_row(1) - button - box;
    ImGui::AlignTextToFramePadding();
    shortened(name_of(scene, item), left - em(0.5), colour::accent, Font::Medium);
    if (hides) {
        ImGui::SameLine(left);
        if (bool visible = scene.models[item.index].model->nodes[item.part].visible;
            ImGui::Checkbox("Visible", &visible))
            app.editor.edit([&](Shot& shot) { shot.set_visible(item, visible); });
    }
    ImGui::SameLine(left + box);
    if (ImGui::Button("Frame", {button, 0})) app.editor.frame_selection();
}

}  // namespace

void draw_up_axis(Application& app, std::size_t model) {
    const Vec3 rotation = app.document->shot.scene.models[model].placement.rotation;
    int chosen = -1;
    for (const Axis axis : {Axis::X, Axis::Y, Axis::Z}) {
        if (rotation == app.document->upright_rotation(model, axis)) chosen = static_cast<int>(axis);
    }
    label("Up axis");
    if (segments({"X", "Y", "Z"}, chosen)) app.editor.set_up_axis(model, static_cast<Axis>(chosen));
}

void draw_properties(Application& app, Item item) {
    draw_item_heading(app, item);
    if (item.kind == Item::Kind::Sphere) draw_sphere(app, item);
    if (item.kind == Item::Kind::Model || item.kind == Item::Kind::Node) draw_placement(app, item);
    if (item.kind == Item::Kind::Model) draw_up_axis(app, item.index);
    if (app.document->shot.light(item) != nullptr) draw_light(app, item);
    wrapped(app.editor.refusal, colour::bad);
    draw_materials(app, item);
    if (item.kind == Item::Kind::Sphere && app.document->shot.scene.spheres[item.index].surface)
        draw_mesh_material(app, item);
    if (item.is_in_model() && !app.document->shot.scene.models[item.index].model->animations.empty())
        wrapped("An animation overrules the values that it changes.");
}

}  // namespace equilux::gui
