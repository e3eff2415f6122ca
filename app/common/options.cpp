#include "app/common/options.hpp"

#include <algorithm>
#include <initializer_list>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <fmt/core.h>

#include "app/common/process.hpp"
#include "engine/film/image_file.hpp"
#include "engine/io/blend/blend_reader.hpp"
#include "engine/options/option_table.hpp"
#include "engine/options/values.hpp"

namespace equilux {

namespace {

constexpr std::ptrdiff_t form_length = 6;

bool is_number(const std::string& word) {
    return word.find_first_of("0123456789") != std::string::npos &&
           word.find_first_not_of("+-0123456789") == std::string::npos;
}

bool is_option(const std::string& word) {
    return word.starts_with('-') && !is_number(word);
}

int whole(const char* name, const std::string& word, int least, int most) {
    try {
        return static_cast<int>(parse_whole(word, least, most));
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", name, error.what()));
    }
}

/// Whether the word is -o or --output, with or without its file.
bool names_output(const std::string& word) {
    return word.starts_with("-o") || word == "--output" || word.starts_with("--output=");
}

/// If the arguments begin with one of SmallptGPU's two positional forms, moves what that says into `options`
/// and leaves today's arguments for the rest. Throws InputError.
void read_old_form(std::vector<std::string>& arguments, Options& options) {
    if (arguments.size() < 2 || !is_number(arguments[0]) || !is_number(arguments[1])) return;
    const std::ptrdiff_t count = std::ranges::find_if(arguments, is_option) - arguments.begin();
    if (count != form_length) {
        throw InputError(
            fmt::format("found {} arguments, expected the six of CPU GPU GROUP WIDTH HEIGHT SCENE or of "
                        "GPU GROUP KERNEL WIDTH HEIGHT SCENE",
                        count));
    }
    const bool names_kernel = !is_number(arguments[2]);
    const bool gpu = whole("GPU", arguments[names_kernel ? 0 : 1], 0, 1) == 1;
    const bool cpu = names_kernel ? !gpu : whole("CPU", arguments[0], 0, 1) == 1;
    if (!cpu && !gpu) throw InputError("CPU and GPU are both 0, so nothing would render");
    options.devices.names = {cpu && gpu ? "all" : gpu ? "gpu" : "cpu"};
    options.expects_gpu = gpu;
    options.gpu_work_group = whole("GROUP", arguments[names_kernel ? 1 : 2], 0, 1 << 20);
    const std::string size = fmt::format("{}x{}", whole("WIDTH", arguments[3], 1, image_side_limit),
                                         whole("HEIGHT", arguments[4], 1, image_side_limit));
    std::string scene = arguments[5];
    std::ranges::replace(scene, '\\', '/');
    if (names_kernel) note(fmt::format("equilux: {} is ignored: the kernels are built in", arguments[2]));

    arguments.erase(arguments.begin(), arguments.begin() + form_length);
    const bool headless = std::ranges::any_of(arguments, names_output);
    arguments.insert(arguments.begin(), {"--size", size, scene});
    if (headless) arguments.insert(arguments.begin(), "render");
}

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
        "A .scn, .blend or .vdb file, or a glTF, OBJ, STL, PLY, FBX, COLLADA, 3MF, USD or Alembic model; by "
        "default, a Cornell box");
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

/// The list after --sweep is optional, and so must be told from the scene's name.
void join_sweep_sizes(std::vector<std::string>& arguments) {
    const auto flag = std::ranges::find(arguments, "--sweep");
    if (arguments.end() - flag < 2 || flag[1].empty() ||
        flag[1].find_first_not_of("0123456789, ") != std::string::npos)
        return;
    *flag += '=' + flag[1];
    arguments.erase(flag + 1);
}

void read_sweep(Text text, Options& options) try {
    options.sweep = text != "false";
    if (text == "true" || text == "false") return;
    for (Text size : parse_names(text))
        options.sweep_sizes.push_back(static_cast<int>(parse_whole(size, 1, 1 << 20)));
} catch (const InputError& error) {
    throw InputError(fmt::format("--sweep: {}", error.what()));
}

/// For a command line that names an output but no command, which would open the window.
std::string suggest_render(const std::vector<std::string>& arguments, const CLI::App& app) {
    const auto is_given = [&](const CLI::App* command) {
        return std::ranges::count(arguments, command->get_name()) > 0;
    };
    if (!app.get_subcommands(is_given).empty() || std::ranges::none_of(arguments, names_output)) return {};
    std::string line = "only render writes a picture to a file; try: equilux render";
    for (Text word : arguments) line += word.find(' ') == std::string::npos ? ' ' + word : " '" + word + "'";
    return line;
}

/// A library hands the layers over in memory, but the program has only its files.
void require_file_for_layers(const Options& options) {
    if (std::ranges::any_of(options.outputs, holds_passes)) return;
    if (options.layers) throw InputError("--layers: only an .exr file holds layers; add -o picture.exr");
    if (!options.passes.empty())
        throw InputError("--passes: only an .exr file holds passes; add -o picture.exr");
}

}  // namespace

std::optional<Options> parse_options(std::vector<std::string> arguments) {
    Options options;
    read_old_form(arguments, options);
    CLI::App app(
        "A path tracer that puts every GPU and CPU to work on one picture.\n"
        "Without a command, it opens a window.",
        "equilux");
    app.allow_windows_style_options(false);  // a path may start with a slash there too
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
    CLI::Option* json = devices.add_flag("--json", options.json, "Print JSON");
    devices.add_flag("--check", options.check, "Test every kernel feature on each device, for a bug report")
        ->excludes(json);

    CLI::App& bench =
        add_command(Command::Bench, "bench", "Time each device alone, then all together, for 3 s each");
    add_picture_options(bench, options);
    bench.add_flag("--json", options.json, "Print JSON");
    const auto read_sizes = [&](Text text) { read_sweep(text, options); };
    bench.add_flag("--sweep")
        ->description("Also time each work-group size, or those of a list: --sweep 32,64,128")
        ->each(read_sizes);
    bench.add_flag("--scaling", options.scaling, "Also time 1, 2, 4... compute units");
    add(bench, option_called("--trace", options));

    CLI::App& info =
        add_command(Command::Info, "info", "List a scene's cameras, lights, materials and animations");
    add_scene_argument(info, options);
    add(info, option_called("--size", options));
    add_groups(info, options, {OptionGroup::Load});

    join_sweep_sizes(arguments);
    const std::string suggestion = suggest_render(arguments, app);
    try {
        std::ranges::reverse(arguments);  // as CLI11 wants them
        app.parse(arguments);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        if (!suggestion.empty()) throw InputError(suggestion);
        throw InputError(fmt::format("{} (see equilux --help)", error.what()));
    }
    // A Blender file's size and frames are not known until it has been read.
    if (options.command == Command::Window || !is_read_by_blender(options.scene)) check_settings(options);
    require_file_for_layers(options);
    return options;
}

}  // namespace equilux
