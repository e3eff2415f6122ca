#include "engine/options/file_defaults.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/options/frames.hpp"
#include "engine/options/option_table.hpp"
#include "engine/options/scene_options.hpp"

namespace equilux {

namespace {

OptionGroup set_default(RenderSettings& settings, const std::string& name, const std::string& value) {
    const std::vector<Option> options = options_of(settings);
    const auto option = std::ranges::find(options, "--" + name, &Option::name);
    if (option == options.end()) throw InputError(fmt::format("there is no setting '{}'", name));
    try {
        option->read(value);
    } catch (const InputError& error) {
        throw InputError(fmt::format("the file's {}: {}; --{} overrules it", name, error.what(), name));
    }
    return option->group;
}

}  // namespace

std::map<std::string, std::string> defaults_in_force(std::map<std::string, std::string> defaults,
                                                     const std::set<std::string>& given) {
    for (const std::string& name : given) defaults.erase(name);
    if (given.contains("spp") || given.contains("time") || given.contains("noise")) {
        for (const char* limit : {"spp", "time", "noise"}) defaults.erase(limit);
    }
    if (given.contains("regularise")) defaults.erase("filter-glossy");
    if (given.contains("even")) defaults.erase("noise");
    if (given.contains("transparent")) defaults.erase("transparent-glass");
    return defaults;
}

void settle_defaults(LoadedScene& loaded, const std::set<std::string>& given) {
    if (loaded.defaults.empty()) return;
    RenderSettings own;
    for (const auto& [name, value] : defaults_in_force(loaded.defaults, given)) {
        if (name == "size") continue;  // it may be over the limit, and be overruled only by the render
        if (set_default(own, name, value) == OptionGroup::Scene) loaded.defaults.erase(name);
    }
    loaded.look = {own.display.exposure, false, own.display.tonemap, own.denoise};
    adjust_scene(loaded, own.scene_options);
}

void use_defaults(RenderSettings& settings, const LoadedScene& loaded) {
    auto defaults = defaults_in_force(loaded.defaults, settings.given);
    for (const char* of_look : {"exposure", "tonemap", "denoise"}) defaults.erase(of_look);
    if (settings.display.auto_exposure) defaults.erase("noise");
    for (const auto& [name, value] : defaults) set_default(settings, name, value);

    settings.timeline = loaded.timeline;
    if (loaded.timeline && !settings.sequence.any() && numbers_its_outputs(settings))
        settings.sequence.frames = {loaded.timeline->first, loaded.timeline->last};
}

}  // namespace equilux
