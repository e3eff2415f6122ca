#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/options/settings.hpp"

namespace equilux {

/// When an option acts, which decides the commands and library calls that take it.
enum class OptionGroup {
    Load,     ///< While the scene's files are read.
    Scene,    ///< On a scene that has been read.
    Picture,  ///< On any render, the window's too.
    Devices,
    Output,  ///< On a render that ends, and so not on the window or a benchmark.
};

/// A field of one RenderSettings, as text. The command line, its help, the window's copied command and the
/// library's and Python's named settings are all made from these.
struct Option {
    std::string name;        ///< Such as "--max-depth".
    std::string value_name;  ///< For the help. Empty for a flag, whose text is "true" or "false".
    std::string help;
    std::function<void(const std::string&)> read;  ///< Throws InputError.
    std::function<std::string()> text;             ///< What `read` would take to give the present value.
    OptionGroup group = OptionGroup::Picture;
    std::set<std::string>* given = nullptr;  ///< The settings' own.

    /// As `read`, with the option's name in front of any error. It notes the option as given.
    void set(const std::string& value) const;
};

/// Every option, in the help's order. They refer to `settings`, which must outlive them.
std::vector<Option> options_of(RenderSettings& settings);

/// Each as NAME=VALUE, of those that count and are not at their defaults.
std::set<std::string> options_given(RenderSettings settings,
                                    const std::function<bool(const Option&)>& counts = {});

/// Throws InputError if settings contradict one another, or this build cannot carry them out.
void check_settings(const RenderSettings& settings);

}  // namespace equilux
