#include "app/gui/window_command.hpp"

#include <fmt/core.h>

#include "app/common/process.hpp"
#include "app/gui/interface.hpp"
#include "engine/base/files.hpp"
#include "engine/outputs/json.hpp"
#include "engine/system/process.hpp"

namespace equilux {

namespace {

using namespace gui;

constexpr double tick_seconds = 0.2;  // of the figures and plots; drawing them takes time from a CPU's render
constexpr double waiting_tick_seconds = 0.08;
constexpr double playing_tick_seconds = 0.02;
constexpr double settling_seconds = 1;  // for which an idle window still draws, while the last leases return
constexpr int frames_to_open_a_dialog = 3;

void act_on(const Input& input, Application& app) {
    const bool free = app.dialog == Dialog::None;
    const bool typing = ImGui::IsAnyItemActive() || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    for (const char32_t key : input.keys) {
        if (app.dialog == Dialog::None && !typing) press_key(app, key);
    }
    if (free && !input.dropped_files.empty()) app.files.open(input.dropped_files.front());
    if (input.close) app.quit();
}

void draw_frame(Desktop& desktop, Application& app, View& view) {
    const Input input = desktop.begin_frame(app.settings.zoom);
    const Dialog dialog = app.dialog;
    const bool escapes_dialog = dialog != Dialog::None && input.keys.find(Escape) != std::u32string::npos;
    act_on(input, app);
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float below = std::min(timeline_height(app), std::round(screen.y / 2));
    const ImVec2 room{screen.x - panel_width(app.settings), screen.y - below};
    if (room.x >= 1 && room.y >= 1) {
        view.draw(app, room);
        if (below > 0 && app.devices) draw_timeline(*app.devices, {0, room.y}, {room.x, below});
        draw_panel(app);
        draw_playback_bar(app, room);
        if (app.help) draw_help(app, {room.x / 2, room.y / 2});
        draw_dialog(app, escapes_dialog);
    }
    if (app.dialog != dialog) desktop.events().rest(frames_to_open_a_dialog);
    app.commit(ImGui::IsAnyItemActive());
    // With a software OpenGL, painting the old picture once more would double the wait for the new one.
    desktop.end_frame(!app.expects_preview());
    if (const auto& document = app.document)
        desktop.set_title(fmt::format("{}{} - Equilux", document->edited() ? "*" : "", document->name()));
}

void write_report(Application& app) {
    if (app.options.report.empty() || !app.devices || !app.document) return;
    try {
        write_file(app.options.report, report_json({app.devices->status, seconds_since_launch()}));
    } catch (const std::system_error& error) {
        app.notices.complain(error.what());
        app.options.report.clear();
    }
}

void run_window(Desktop& desktop, Application& app) {
    View view;
    double drawn = 0, reported = 0, active = 0;
    for (bool has_input = true; !app.finished && os::stop_signal_exit_code() == 0;) {
        // Again and again, because LLVM installs handlers of its own when a runtime first compiles.
        os::catch_stop_signals();
        app.update();
        const double now = seconds_since_launch();
        const double tick = app.player.playing()    ? playing_tick_seconds
                            : app.hold_up().empty() ? tick_seconds
                                                    : waiting_tick_seconds;
        const bool urgent = has_input || view.is_behind(app);
        if (urgent || !app.idle() || ImGui::GetIO().WantTextInput) active = now;
        const bool awake = now < active + settling_seconds;
        if (urgent || (awake && now >= drawn + tick)) {
            drawn = now;
            draw_frame(desktop, app, view);
        }
        if (awake && now >= reported + tick_seconds) {
            reported = now;
            write_report(app);
        }
        has_input = desktop.wait(awake ? drawn + tick - seconds_since_launch() : tick);
    }
}

/// Big enough to show a picture of the size asked for beside the panel.
ImVec2 first_size(const Options& options, const Settings& settings) {
    if (!options.size_given) return {settings.width, settings.height};
    return {std::max(options.size.width + settings.panel_width * settings.zoom, settings.width),
            std::max(options.size.height + 5 * font_size * settings.zoom, settings.height)};
}

}  // namespace

int window_command(const Options& options) {
    const std::filesystem::path settings_file = config_folder() / "window.json";
    Settings remembered;
    std::string unreadable;
    try {
        remembered = read_settings(settings_file);
    } catch (const InputError& error) {
        unreadable = fmt::format("settings are not used or stored until this file is mended or removed: {}",
                                 error.what());
    }
    if (!options.report.empty()) require_writable(options.report);

    Desktop desktop(first_size(options, remembered));
    if (options.size_given) require_showable(options.size);
    Application app(options, remembered, Desktop::wake);
    if (!unreadable.empty()) app.notices.complain(unreadable);
    run_window(desktop, app);
    desktop.hide();

    if (!app.finished && app.document && app.document->edited()) {
        app.notices.attempt([&] {
            note("equilux: the unsaved edits are in " +
                 app.files.copy_scene_into(config_folder() / "unsaved").string());
        });
    }
    write_report(app);
    if (!options.size_given)
        std::tie(app.settings.width, app.settings.height) = std::pair(desktop.size().x, desktop.size().y);
    if (app.devices) app.devices->remember(app.settings);
    if (unreadable.empty() && app.settings != remembered)
        app.notices.attempt([&] { write_settings(settings_file, app.settings); });
    return os::stop_signal_exit_code();
}

}  // namespace equilux
