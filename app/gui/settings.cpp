#include "app/gui/settings.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "engine/base/error.hpp"
#include "engine/base/files.hpp"

namespace equilux::gui {

constexpr int settings_version = 1;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DeviceSettings, id, name, enabled, work_group, weight)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Settings, width, height, panel_width, zoom, tab, overlay,
                                                timeline, recent_scenes, manual_ratio, devices)

Settings read_settings(const std::filesystem::path& path) {
    std::error_code unreachable;
    if (!std::filesystem::exists(path, unreachable)) return {};
    Settings settings;
    try {
        const auto json = nlohmann::json::parse(read_file(path));
        if (json.at("version") != settings_version) throw InputError("it is from another version of Equilux");
        json.get_to(settings);
    } catch (const std::exception& error) {
        throw InputError(path.string() + ": " + error.what());
    }
    settings.width = std::clamp(settings.width, 640.0F, 16384.0F);
    settings.height = std::clamp(settings.height, 400.0F, 16384.0F);
    settings.panel_width =
        std::clamp(settings.panel_width, Settings::narrowest_panel, Settings::widest_panel);
    settings.zoom = std::clamp(settings.zoom, 0.75F, 2.0F);
    settings.tab = std::clamp(settings.tab, Settings::devices_tab, Settings::objects_tab);
    for (DeviceSettings& device : settings.devices) {
        device.work_group = std::max(device.work_group, 0);
        device.weight = std::clamp(device.weight, 0.0, 1e15);
    }
    return settings;
}

void write_settings(const std::filesystem::path& path, const Settings& settings) {
    nlohmann::json json = settings;
    json["version"] = settings_version;
    std::filesystem::create_directories(path.parent_path());
    write_file(path, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace equilux::gui
