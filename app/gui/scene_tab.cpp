#include <fmt/core.h>

#include "app/gui/form_rows.hpp"
#include "app/gui/interface.hpp"

namespace equilux::gui {

namespace {

void draw_framing(Application& app) {
    const float third = share_of_row(3);
    if (ImGui::Button("Frame all", {third - em(0.6), 0})) app.editor.frame_all();
    ImGui::SameLine();
    ImGui::BeginDisabled(!app.selection.item);
    if (ImGui::Button("Frame selection", {third + em(1.2), 0})) app.editor.frame_selection();
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (ImGui::Button("Reset", {share_of_row(1), 0})) press_key(app, Home);
}

void draw_camera(Application& app) {
    Document& document = *app.document;
    const double speed = drag_per_pixel * document.scale();
    heading("Camera");
    draw_framing(app);
    Camera camera = document.shot.scene.camera;
    point_row("Eye", camera.eye, speed);
    point_row("Target", camera.target, speed);
    label("Projection");
    if (int kind = static_cast<int>(camera.projection); segments({"Perspective", "Orthographic"}, kind))
        camera = projected(app.editor.steerable_camera(), static_cast<Projection>(kind));
    if (camera.projection == Projection::Orthographic) {
        number_row("View height", camera.orthographic_height, 0, smallest_magnitude, largest_magnitude);
    } else {
        label("Field of view");
        number("##fov", camera.field_of_view, 0.1, 0.001, 179.999, "%.4g°");
    }
    const bool was_sharp = camera.lens_radius == 0;
    number_row("Lens radius", camera.lens_radius, speed / 5, 0, largest_magnitude);
    // Many files have their target just in front of the eye, where a focus would blur everything.
    if (was_sharp && camera.lens_radius > 0)
        camera.target = aimed_at(document.shot.scene.camera, document.reach()).target;
    label("Focus", em(4) + ImGui::GetStyle().ItemSpacing.x);
    number("##focus", camera.focus_distance, speed, 0, largest_magnitude,
           camera.focus_distance == 0 ? "on the target" : "%.5g");
    ImGui::SameLine();
    if (ImGui::Button(app.editor.picks_focus ? "Cancel###pick" : "Pick###pick", {em(4), 0}))
        app.editor.picks_focus = !app.editor.picks_focus;
    if (camera != document.shot.scene.camera) app.editor.set_camera(camera);
}

void draw_model_cameras(Application& app) {
    const std::vector<PlacedModel>& models = app.document->shot.scene.models;
    if (models.size() != 1 || models[0].model->cameras.size() < 2 || models[0].placement != Placement{})
        return;
    label("Viewpoint");
    if (!ImGui::BeginCombo("##cameras", "The file's cameras")) return;
    int index = 0;
    for (const NamedCamera& named : models[0].model->cameras) {
        if (entry(fmt::format("{}  {}", index++, named.name), false)) {
            app.document->use_camera(named.camera);
            app.restart();
        }
    }
    ImGui::EndCombo();
}

void draw_environment(Application& app) {
    enum Source { None, Colour, Sky, Studio, File };
    Environment environment = app.document->shot.scene.environment;
    const bool transparent = environment.transparent;
    heading("Environment");
    int source = environment.map ? (environment.map->builtin_name == "studio" ? Studio
                                    : environment.map->path.empty()           ? Sky
                                                                              : File)
                                 : (environment.colour.is_black() ? None : Colour);
    if (environment.graph) source = -1;
    const bool is_file = source == File;
    if (segments({"None", "Colour", "Sky", "Studio", "File"}, source) ||
        (is_file && ImGui::IsItemClicked())) {
        if (source == None) environment = {};
        if (source == Colour) environment = {{0.5F, 0.5F, 0.5F}};
        if (source == Sky) environment = builtin_sky();
        if (source == Studio) environment = builtin_studio();
        if (source == File) app.dialog = Dialog::OpenEnvironment;
        environment.transparent = transparent;
    }
    if (environment.map || environment.graph) {
        if (is_file) shortened(environment.map->path.filename().string(), share_of_row(1), colour::dim);
        strength_row(environment.colour);
        label("Rotation");
        number("##rotation", environment.rotation, 0.5, -360, 360, "%.4g°");
        if (environment.graph) draw_graph(app, environment.graph);
    } else if (source == Colour) {
        colour_row("Light", environment.colour, true);
    }
    ImGui::Checkbox("Transparent background", &environment.transparent);
    ImGui::SameLine(0, em(1.2));
    if (bool ground = app.document->shot.scene.ground.has_value(); ImGui::Checkbox("Ground", &ground))
        app.editor.set_ground(ground);
    tooltip("A floor under the models that shows only their shadows and reflections");
    if (environment != app.document->shot.scene.environment) app.editor.set_environment(environment);
}

void draw_atmosphere(Application& app) {
    const MeshMaterial before = app.document->shot.scene.atmosphere.value_or(MeshMaterial{});
    MeshMaterial air = before;
    ImGui::PushID("atmosphere");
    if (air.graph) {
        heading("Fog");
        draw_graph(app, air.graph);
    } else {
        draw_parameter_group(app, "medium", "Fog", air);
        if (air.has_medium())
            wrapped("It has no end, so neither the environment nor a sun shines through it.");
    }
    ImGui::PopID();
    if (air == before) return;
    app.editor.edit([&](Shot& shot) {
        shot.scene.atmosphere = air == MeshMaterial{} ? std::nullopt : std::optional(air);
    });
}

}  // namespace

void draw_scene_tab(Application& app) {
    draw_camera(app);
    draw_model_cameras(app);
    draw_environment(app);
    if (app.document->shot.scene.models.size() == 1) draw_up_axis(app, 0);
    draw_atmosphere(app);
    if (ImGui::Button("Reload scene", {share_of_row(1), 0})) app.files.reload();
}

}  // namespace equilux::gui
