#include <algorithm>

#include "engine/film/denoise.hpp"
#include "engine/options/file_defaults.hpp"
#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

std::string name_of(const Option& option) {
    return option.name.substr(option.name.find("--") + 2);
}

}  // namespace

void refuse_name(const std::string& name, std::string_view kind, const std::vector<std::string>& names) {
    constexpr std::size_t most_listed = 60;
    std::string list;
    for (std::size_t i = 0; i < std::min(names.size(), most_listed); ++i)
        list += fmt::format("{}'{}'", i == 0 ? "" : ", ", names[i]);
    throw std::invalid_argument(fmt::format("there is no {} '{}'; there are {}{}", kind, name,
                                            names.empty() ? "none" : list,
                                            names.size() > most_listed ? " and more" : ""));
}

std::string setting_name(const std::string& given) {
    std::string name = given.substr(given.starts_with("--") ? 2 : 0);
    std::ranges::replace(name, '_', '-');
    return name;
}

void read_settings(const Settings& named, RenderSettings& settings, std::initializer_list<OptionGroup> groups,
                   std::string_view advice) {
    const std::vector<Option> options = options_of(settings);
    std::vector<std::string> names(options.size());
    std::ranges::transform(options, names.begin(), name_of);
    for (const auto& [given, value] : named) {
        const auto option = std::ranges::find(options, setting_name(given), name_of);
        if (option == options.end()) refuse_name(given, "setting", names);
        if (std::ranges::count(groups, option->group) == 0)
            throw std::invalid_argument(fmt::format("the setting '{}' {}", given, advice));
        option->set(value);
    }
}

Settings Scene::settings(Settings own) const {
    std::set<std::string> given;
    for (const auto& [name, value] : own) given.insert(setting_name(name));
    Settings defaults = defaults_in_force(contents_->defaults, given);
    if (!missing_denoiser().empty()) defaults.erase("denoise");
    if (own.contains("exposure") && own["exposure"] == "auto") defaults.erase("noise");
    own.merge(defaults);
    return own;
}

const char* version() {
    return EQUILUX_VERSION;
}

}  // namespace equilux::v1
