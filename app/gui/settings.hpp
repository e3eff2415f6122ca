#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace equilux::gui {

/// The user's choices for one device. They apply again only to a device with the same id and name.
struct DeviceSettings {
    std::string id, name;
    bool enabled = true;
    int work_group = 0;  ///< 0 for automatic.
    double weight = 1;   ///< In the manual ratio.

    friend bool operator==(const DeviceSettings&, const DeviceSettings&) = default;
};

/// What the window remembers, as docs/window.md describes. Add fields, but never rename or redefine one.
struct Settings {
    static constexpr int devices_tab = 0, picture_tab = 1, scene_tab = 2, objects_tab = 3;
    static constexpr float narrowest_panel = 340, widest_panel = 720;

    float width = 1280, height = 720;  ///< Sizes are as on a screen of ordinary density.
    float panel_width = 380;
    float zoom = 1;
    int tab = devices_tab;
    bool overlay = false;
    bool timeline = true;
    std::vector<std::string> recent_scenes;
    bool manual_ratio = false;
    std::vector<DeviceSettings> devices;

    friend bool operator==(const Settings&, const Settings&) = default;
};

/// A missing file gives the defaults. Throws InputError for one that is damaged or of a later version.
Settings read_settings(const std::filesystem::path& path);
void write_settings(const std::filesystem::path& path, const Settings& settings);

}  // namespace equilux::gui
