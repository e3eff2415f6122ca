#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "app/gui/interface.hpp"
#include "engine/live/navigation.hpp"

namespace equilux::gui {

namespace {

constexpr double drag_per_pixel = 0.001;  // of the scene's scale

void point_row(const char* name, Vec3& point, double scale) {
    std::array values{point.x, point.y, point.z};
    label(name);
    ImGui::PushID(name);
    numbers("##point", values, drag_per_pixel * scale, -largest_magnitude, largest_magnitude);
    ImGui::PopID();
    point = {values[0], values[1], values[2]};
}

template <typename Real>
void number_row(const char* name, Real& value, double speed, double least, double most) {
    label(name);
    ImGui::PushID(name);
    number("##value", value, speed, least, most);
    ImGui::PopID();
}

/// The picker shows colours as the picture does, not as linear values.
bool pick_colour(Rgb& colour) {
    constexpr float gamma = 2.2F;
    std::array shown{colour.r, colour.g, colour.b};
    for (float& value : shown) value = std::pow(value, 1 / gamma);
    if (!ImGui::ColorEdit3("##pick", shown.data(),
                           ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoTooltip))
        return false;
    for (float& value : shown) value = std::pow(std::clamp(value, 0.0F, 1.0F), gamma);
    colour = {shown[0], shown[1], shown[2]};
    return true;
}

/// Linear numbers, and a picker that leaves the strength of a light as it is.
void colour_row(const char* name, Rgb& colour, bool emits) {
    const float strength = emits ? std::max({colour.r, colour.g, colour.b, 1.0F}) : 1;
    std::array<double, 3> values{colour.r, colour.g, colour.b};
    label(name, ImGui::GetFrameHeight() + ImGui::GetStyle().ItemInnerSpacing.x);
    ImGui::PushID(name);
    if (numbers("##rgb", values, (emits ? 0.02 : 0.003) * strength, 0, emits ? largest_magnitude : 1, "%.3g"))
        colour = {static_cast<float>(values[0]), static_cast<float>(values[1]),
                  static_cast<float>(values[2])};
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
    if (Rgb hue{colour.r / strength, colour.g / strength, colour.b / strength}; pick_colour(hue))
        colour = {hue.r * strength, hue.g * strength, hue.b * strength};
    ImGui::PopID();
}

void draw_material(Material& material) {
    colour_row("Emission", material.emission, true);
    if (!material.emission.is_black()) return wrapped("A sphere that emits reflects nothing.");
    label("Material");
    int kind = static_cast<int>(material.kind);
    ImGui::Combo("##kind", &kind, "Matte\0Mirror\0Glass\0Translucent matte\0Glossy\0Translucent glossy\0");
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

void draw_sphere(Application& app) {
    const Document& document = *app.document;
    const std::vector<Sphere>& spheres = document.scene.spheres;
    if (spheres.empty()) return;
    if (!app.selected_sphere) {
        heading(fmt::format("{} sphere{}", spheres.size(), spheres.size() == 1 ? "" : "s"));
        return wrapped("Click one in the picture to edit it, or step through them with + and -.");
    }
    const std::size_t index = *app.selected_sphere;
    heading(fmt::format("Sphere {} of {}", index + 1, spheres.size()));
    Sphere sphere = spheres[index];
    ImGui::PushID(static_cast<int>(index));
    point_row("Centre", sphere.centre, document.scale());
    number_row("Radius", sphere.radius, std::min(0.005 * sphere.radius, drag_per_pixel * document.scale()),
               smallest_magnitude, largest_magnitude);
    draw_material(sphere.material);
    ImGui::PopID();
    if (sphere != spheres[index]) app.set_sphere(sphere);
}

void draw_camera(Application& app) {
    Document& document = *app.document;
    Camera camera = document.scene.camera;
    heading("Camera");
    point_row("Eye", camera.eye, document.scale());
    point_row("Target", camera.target, document.scale());
    label("Projection");
    if (int kind = static_cast<int>(camera.projection); segments({"Perspective", "Orthographic"}, kind))
        camera = projected(document.steerable_camera(), static_cast<Projection>(kind));
    if (camera.projection == Projection::Orthographic) {
        number_row("View height", camera.orthographic_height, 0, smallest_magnitude, largest_magnitude);
    } else {
        label("Field of view");
        number("##fov", camera.field_of_view, 0.1, 0.001, 179.999, "%.4g°");
    }
    const double speed = drag_per_pixel * document.scale();
    const bool was_sharp = camera.lens_radius == 0;
    number_row("Lens radius", camera.lens_radius, speed / 5, 0, largest_magnitude);
    if (camera.lens_radius > 0) {
        // Many files have their target just in front of the eye, where a focus would blur everything.
        if (const Camera aimed = document.steerable_camera(); was_sharp) camera.target = aimed.target;
        label("Focus");
        number("##focus", camera.focus_distance, speed, 0, largest_magnitude,
               camera.focus_distance == 0 ? "on the target" : "%.5g");
    }
    if (camera != document.scene.camera) app.set_camera(camera);
}

void draw_model_cameras(Application& app) {
    const std::vector<PlacedModel>& models = app.document->scene.models;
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
    Environment environment = app.document->scene.environment;
    const bool transparent = environment.transparent;
    heading("Environment");
    int source = environment.map ? (environment.map->builtin_name == "studio" ? Studio
                                    : environment.map->path.empty()           ? Sky
                                                                              : File)
                                 : (environment.colour.is_black() ? None : Colour);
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
    if (environment.map) {
        if (is_file) shortened(environment.map->path.filename().string(), share_of_row(1), colour::dim);
        Rgb& tint = environment.colour;
        const float before = std::max({tint.r, tint.g, tint.b});
        float strength = before;
        number_row("Strength", strength, 0.005 * std::max(before, 0.2F), 0, largest_magnitude);
        for (float* channel : {&tint.r, &tint.g, &tint.b}) {
            if (strength != before) *channel = before > 0 ? *channel / before * strength : strength;
        }
        label("Rotation");
        number("##rotation", environment.rotation, 0.5, -360, 360, "%.4g°");
    } else if (source == Colour) {
        colour_row("Light", environment.colour, true);
    }
    ImGui::Checkbox("Transparent background", &environment.transparent);
    if (environment != app.document->scene.environment) app.set_environment(environment);
}

}  // namespace

void draw_scene_tab(Application& app) {
    draw_sphere(app);
    draw_camera(app);
    draw_model_cameras(app);
    draw_environment(app);
    ImGui::Dummy({0, em(0.2)});
    if (ImGui::Button("Reset camera", {share_of_row(2), 0})) press_key(app, Home);
    ImGui::SameLine();
    if (ImGui::Button("Reload scene", {share_of_row(1), 0})) app.reload();
}

}  // namespace equilux::gui
