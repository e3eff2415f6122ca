#include "app/common/options.hpp"

#include <algorithm>
#include <initializer_list>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <fmt/core.h>

#include "app/common/old_forms.hpp"
#include "engine/film/image_file.hpp"
#include "engine/session/option_table.hpp"
#include "engine/session/values.hpp"

namespace equilux {

namespace {

using Text = const std::string&;

void add(CLI::App& app, const Option& option) {
    if (option.value_name.empty()) {
        const auto set = [option](std::int64_t count) { option.set(count > 0 ? "true" : "false"); };
        app.add_flag_function(option.name, set, option.help);
        return;
    }
    const auto set_each = [option](const std::vector<std::string>& values) {
        for (Text value : values) option.set(value);
    };
    app.add_option_function<std::vector<std::string>>(option.name, set_each, option.help)
        ->option_text(option.value_name)
        ->allow_extra_args(false);
}

void add_groups(CLI::App& app, Options& options, std::initializer_list<OptionGroup> groups) {
    for (const Option& option : options_of(options)) {
        if (std::ranges::count(groups, option.group) > 0) add(app, option);
    }
}

Option option_called(Text name, Options& options) {
    const std::vector<Option> all = options_of(options);
    return *std::ranges::find(all, name, &Option::name);
}

void add_scene_argument(CLI::App& app, Options& options) {
    app.add_option_function<std::string>(
        "SCENE", [&](Text text) { options.scene = parse_path(text); },
        "A .scn file, or a glTF, OBJ, STL, PLY, FBX, COLLADA or 3MF model; by default, a Cornell box");
}

void add_device_options(CLI::App& app, Options& options) {
    add_groups(app, options, {OptionGroup::Devices});
    app.add_flag("-q,--quiet", options.quiet, "Show no progress or summary");
}

void add_picture_options(CLI::App& app, Options& options) {
    add_scene_argument(app, options);
    add_groups(app, options, {OptionGroup::Picture, OptionGroup::Load, OptionGroup::Scene});
    add_device_options(app, options);
}

/// A library hands the layers over in memory, but the program has only its files.
void require_file_for_layers(const Options& options) {
    if (options.layers && std::ranges::none_of(options.outputs, holds_passes)) {
        throw InputError("--layers: only an .exr file holds layers; add -o picture.exr");
    }
}

}  // namespace

std::optional<Options> parse_options(std::vector<std::string> arguments) {
    Options options;
    read_old_form(arguments, options);
    CLI::App app(
        "A path tracer that puts every GPU and CPU to work on one picture.\n"
        "Without a command, it opens a window.",
        "equilux");
    app.footer(
        "SmallptGPU's forms open the window too, or render if -o FILE follows them:\n"
        "  equilux CPU GPU GROUP WIDTH HEIGHT SCENE\n"
        "  equilux GPU GROUP KERNEL WIDTH HEIGHT SCENE");
    app.set_version_flag("--version", "equilux " EQUILUX_VERSION);
    app.require_subcommand(0, 1);
    add_picture_options(app, options);
    Option live_report = option_called("--report", options);
    live_report.help = "Keep a file up to date with what each device has done";
    add(app, live_report);

    const auto add_command = [&](Command command, Text name, Text help) -> CLI::App& {
        return *app.add_subcommand(name, help)->footer("")->callback([&options, command] {
            options.command = command;
        });
    };
    CLI::App& render =
        add_command(Command::Render, "render", "Render to files: 256 spp, without --spp or --time");
    add_picture_options(render, options);
    add_groups(render, options, {OptionGroup::Output});

    CLI::App& devices =
        add_command(Command::Devices, "devices", "Show what would be used, and why anything would not");
    add_device_options(devices, options);
    devices.add_flag("--json", options.json, "Print JSON");

    CLI::App& bench =
        add_command(Command::Bench, "bench", "Time each device alone, then all together, for 3 s each");
    add_picture_options(bench, options);
    bench.add_flag("--json", options.json, "Print JSON");
    bench.add_flag("--sweep", options.sweep, "Also time each work-group size");
    bench.add_flag("--scaling", options.scaling, "Also time 1, 2, 4... compute units");
    add(bench, option_called("--trace", options));

    try {
        std::ranges::reverse(arguments);  // as CLI11 wants them
        app.parse(arguments);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw InputError(fmt::format("{} (see equilux --help)", error.what()));
    }
    check_settings(options);
    require_file_for_layers(options);
    return options;
}

}  // namespace equilux
