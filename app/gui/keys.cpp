#include <algorithm>

#include "app/gui/interface.hpp"
#include "engine/live/navigation.hpp"

namespace equilux::gui {

namespace {

// In its own Cornell box these come to about SmallptGPU's steps.
constexpr double camera_step = 0.05;  // of the scene's scale
constexpr double sphere_step = 0.025;
constexpr double turn_step = radians(2);
constexpr double share_step = 0.05;

/// 1 or -1 for the two keys of a pair, and 0 for any other.
double sign(char32_t key, char32_t less, char32_t more) {
    return key == more ? 1 : key == less ? -1 : 0;
}

void steer_camera(Application& app, char32_t key) {
    const Camera before = app.document->steerable_camera();
    const double step = camera_step * app.document->scale();
    Camera camera =
        moved(before, step * sign(key, 'a', 'd'), step * sign(key, 's', 'w'), step * sign(key, 'f', 'r'));
    camera.target = camera.target + unit(camera.up) * (step * sign(key, PageDown, PageUp));
    const double right = sign(key, Left, Right), up = sign(key, Down, Up);
    if (right != 0 || up != 0) camera = turned(camera, turn_step * right, turn_step * up);
    if (camera != before) app.set_camera(camera);
}

void steer_sphere(Application& app, char32_t key) {
    const std::vector<Sphere>& spheres = app.document->scene.spheres;
    const std::size_t count = spheres.size();
    const std::optional<std::size_t> selected = app.selected_sphere;
    if (count == 0) return;
    if (key == '+' || key == '=') app.select_sphere(selected ? (*selected + 1) % count : 0);
    if (key == '-') app.select_sphere((selected.value_or(0) + count - 1) % count);

    const Vec3 direction{sign(key, '4', '6'), sign(key, '3', '9'), sign(key, '8', '2')};
    if (direction == Vec3{}) return;
    app.select_sphere(selected.value_or(0));
    Sphere sphere = spheres[*app.selected_sphere];
    sphere.centre = sphere.centre + direction * (sphere_step * app.document->scale());
    app.set_sphere(sphere);
}

void steer_devices(Application& app, char32_t key) {
    DeviceList& devices = *app.devices;
    const std::size_t count = devices.members.size();
    if (key == 'n' || key == 'm') {
        devices.selected = (devices.selected + (key == 'm' ? 1 : count - 1)) % count;
    } else if (key == 'v' || key == 'b') {
        devices.set_manual(true);
        devices.set_share(devices.selected,
                          devices.share(devices.selected) + share_step * sign(key, 'v', 'b'));
    } else if (key == 'l') {
        devices.set_manual(false);
        devices.live.render().measure_afresh();
    } else {
        return;
    }
    app.settings.tab = Settings::devices_tab;
}

struct Topic {
    const char* name;
    std::vector<std::pair<const char*, const char*>> keys;
};

void draw_topic(const Topic& topic) {
    heading(topic.name);
    for (const auto& [keys, meaning] : topic.keys) {
        text(keys, colour::accent, Font::Small);
        ImGui::SameLine(em(6));
        text(meaning, colour::text, Font::Small);
    }
}

}  // namespace

void press_key(Application& app, char32_t key) {
    if (key >= 'A' && key <= 'Z') key += 'a' - 'A';
    if (key == Escape) app.quit();
    if (key == 'h') app.help = !app.help;
    if (key == 'k') app.settings.overlay = !app.settings.overlay;
    if (!app.devices || !app.document) return;
    if (key == Home) app.document->use_camera(app.document->original().camera);
    if (key == Home || key == ' ') app.restart();
    if (key == 'p') app.attempt([&] { app.save_image(app.next_image_name()); });
    if (key == CtrlO) app.dialog = Dialog::OpenScene;
    if (key == CtrlS) app.dialog = Dialog::SaveScene;
    if (key == 'j') app.set_playing(!app.playing());
    if (key == ',' || key == '.') app.scrub_to(app.shown_frame() + (key == '.' ? 1 : -1));
    steer_camera(app, key);
    steer_sphere(app, key);
    steer_devices(app, key);
}

void draw_help(Application& app, ImVec2 centre) {
    constexpr float half_width = 17, half_height = 12;  // in ems, and a little over
    begin_floating("help", {std::max(centre.x, em(half_width)), std::max(centre.y, em(half_height))},
                   {0.5F, 0.5F});
    ImGui::BeginGroup();
    draw_topic({"Camera",
                {{"Drag", "Orbit"},
                 {"Right drag", "Pan (or Shift and drag)"},
                 {"Wheel", "Zoom"},
                 {"W  S", "Forward, back"},
                 {"A  D", "Left, right"},
                 {"R  F", "Up, down"},
                 {"Arrows", "Turn"},
                 {"PgUp  PgDn", "Raise, lower the target"},
                 {"Home", "Back to the scene's view"}}});
    draw_topic(
        {"Spheres",
         {{"Click  +  -", "Select"}, {"4  6", "Move in x"}, {"8  2", "Move in z"}, {"9  3", "Move in y"}}});
    ImGui::EndGroup();
    ImGui::SameLine(0, em(2));
    ImGui::BeginGroup();
    draw_topic({"Devices",
                {{"N  M", "Select"},
                 {"V  B", "Lower, raise its share"},
                 {"L", "Measure afresh"},
                 {"K", "Tint tiles by device"}}});
    draw_topic({"Picture and files",
                {{"Space", "Restart"},
                 {"J  ,  .", "Play, or step a frame"},
                 {"P", "Save a PNG"},
                 {"Ctrl+O", "Open (or drop a file)"},
                 {"Ctrl+S", "Save the scene"},
                 {"H", "This help"},
                 {"Esc", "Quit"}}});
    ImGui::Dummy({0, em(1.8)});
    if (ImGui::Button("Close", {em(6), 0})) app.help = false;
    ImGui::EndGroup();
    ImGui::End();
}

}  // namespace equilux::gui
