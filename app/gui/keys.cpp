#include <algorithm>
#include <utility>

#include "app/gui/interface.hpp"
#include "engine/live/navigation.hpp"

namespace equilux::gui {

namespace {

// In its own Cornell box these come to about SmallptGPU's steps.
constexpr double camera_step = 0.05;  // of the scene's scale
constexpr double object_step = 0.025;
constexpr double turn_step = radians(2);
constexpr double share_step = 0.05;

/// 1 or -1 for the two keys of a pair, and 0 for any other.
double sign(char32_t key, char32_t less, char32_t more) {
    return key == more ? 1 : key == less ? -1 : 0;
}

void steer_camera(Application& app, char32_t key) {
    const Camera before = app.editor.steerable_camera();
    const double step = camera_step * app.document->scale();
    Camera camera =
        moved(before, step * sign(key, 'a', 'd'), step * sign(key, 's', 'w'), step * sign(key, 'f', 'r'));
    camera.target = camera.target + unit(camera.up) * (step * sign(key, PageDown, PageUp));
    const double right = sign(key, Left, Right), up = sign(key, Down, Up);
    if (right != 0 || up != 0) camera = turned(camera, turn_step * right, turn_step * up);
    if (camera != before) app.editor.set_camera(rounded(camera));
}

void select_next(Application& app, bool forwards) {
    const std::vector<ItemRow> rows = list_items(app.document->shot.scene, ItemGroup::Objects);
    if (rows.empty()) return;
    const std::size_t count = rows.size(),
                      at = std::ranges::find(rows, app.selection.item, &ItemRow::item) - rows.begin();
    app.selection.select(rows[forwards ? (at + 1 < count ? at + 1 : 0) : (at + count - 1) % count].item);
}

void steer_selection(Application& app, char32_t key) {
    if (key == '+' || key == '=' || key == '-') select_next(app, key != '-');
    const Vec3 direction{sign(key, '4', '6'), sign(key, '3', '9'), sign(key, '8', '2')};
    if (direction == Vec3{}) return;
    if (!app.selection.item) select_next(app, true);
    if (!app.selection.item || app.selection.item->kind == Item::Kind::Material) return;
    app.settings.tab = Settings::objects_tab;
    app.editor.move(*app.selection.item, app.document->shot.position(*app.selection.item),
                    direction * (object_step * app.document->scale()));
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
        ImGui::SameLine(em(6.5));
        text(meaning, colour::text, Font::Small);
    }
}

}  // namespace

void press_key(Application& app, char32_t key) {
    if (key >= 'A' && key <= 'Z') key += 'a' - 'A';
    if (key == Escape && !std::exchange(app.editor.picks_focus, false)) app.quit();
    if (key == 'h') app.help = !app.help;
    if (key == 'k') app.settings.overlay = !app.settings.overlay;
    if (!app.devices || !app.document) return;
    if (key == Home) app.document->use_camera(app.document->original().camera);
    if (key == Home || key == ' ') app.restart();
    if (key == 'p') app.notices.attempt([&] { app.files.save_image(app.files.next_image_name()); });
    if (key == CtrlO) app.dialog = Dialog::OpenScene;
    if (key == CtrlS) app.dialog = Dialog::SaveScene;
    if (key == 'j') app.player.set_playing(!app.player.playing());
    if (key == ',' || key == '.') app.player.scrub_to(app.player.shown_frame() + (key == '.' ? 1 : -1));
    if (key == Undo || key == Redo)
        app.editor.step_history(key == Undo ? Document::Step::Undo : Document::Step::Redo);
    if (key == 'e') app.editor.frame_all();
    if (key == 'g') app.editor.frame_selection();
    steer_camera(app, key);
    steer_selection(app, key);
    steer_devices(app, key);
}

void draw_help(Application& app, ImVec2 centre) {
    constexpr float half_width = 17, half_height = 12.5;  // in ems, and a little over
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
                 {"Home", "Back to the scene's view"},
                 {"E  G", "Frame all, the selection"},
                 {"Ctrl+click", "Focus there"}}});
    draw_topic(
        {"Objects",
         {{"Click  +  -", "Select"}, {"Drag arrows", "Move"}, {"4 6   9 3   8 2", "Move in x, y, z"}}});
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
                 {"Ctrl+Z  Ctrl+Y", "Undo, redo"},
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
