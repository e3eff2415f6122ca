#include "app/cli/options.hpp"

#include <algorithm>
#include <functional>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <fmt/core.h>

#include "app/cli/old_forms.hpp"
#include "app/cli/values.hpp"
#include "engine/film/denoise.hpp"
#include "engine/film/image_file.hpp"

namespace equilux {

namespace {

using Text = const std::string&;

/// An option whose value is read by `read`, each time that it is given.
void add(CLI::App& app, Text name, Text value_name, Text help, const std::function<void(Text)>& read) {
    const auto read_each = [name, read](const std::vector<std::string>& values) {
        try {
            for (Text value : values) read(value);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", name, error.what()));
        }
    };
    app.add_option_function<std::vector<std::string>>(name, read_each, help)
        ->option_text(value_name)
        ->allow_extra_args(false);
}

template <typename Item>
void append(std::vector<Item>& list, const std::vector<Item>& more) {
    list.insert(list.end(), more.begin(), more.end());
}

std::filesystem::path parse_path(Text text) {
    if (text.empty()) throw InputError("found an empty name, expected a file");
    return text;
}

void add_device_options(CLI::App& app, Options& options) {
    add(app, "--devices", "LIST", "all (default), gpu, cpu, or ids such as gpu0,cpu0.1",
        [&](Text text) { options.devices.names = parse_names(text); });
    add(app, "--cpu-split", "numa|none|N",
        "One part per NUMA node (default), the whole CPU, or N equal parts",
        [&](Text text) { options.devices.cpu_parts = parse_cpu_split(text); });
    add(app, "--cpu-lanes", "1|4|8|16", "Paths per CPU vector; by default, what suits the CPU",
        [&](Text text) { options.devices.cpu_lanes = parse_cpu_lanes(text); });
    add(app, "--compute-units", "ID=N,...", "Use only N of a device's cores or multiprocessors",
        [&](Text text) { append(options.compute_units, parse_counts(text, false)); });
    add(app, "--share", "ID=WEIGHT,...", "A manual ratio: weights if every device is named, else percentages",
        [&](Text text) { append(options.shares, parse_shares(text)); });
    add(app, "--work-group", "N|ID=N,...", "Override the tuned work-group size; bare N is for the GPUs",
        [&](Text text) { append(options.work_groups, parse_counts(text, true)); });
    app.add_flag("-q,--quiet", options.quiet, "Show no progress or summary");
}

void add_scene_options(CLI::App& app, SceneOptions& options) {
    add(app, "--camera", "NAME|N", "One of a model's cameras, by name or by number from 0",
        [&](Text text) { options.camera = text; });
    add(app, "--eye", "X,Y,Z", "Where the camera is", [&](Text text) { options.eye = parse_point(text); });
    add(app, "--target", "X,Y,Z", "What it looks at", [&](Text text) { options.target = parse_point(text); });
    add(app, "--fov", "DEGREES", "The vertical field of view",
        [&](Text text) { options.field_of_view = parse_number(text, 0.001, 179.999); });
    add(app, "--lens-radius", "LENGTH", "Depth of field: a larger lens blurs more",
        [&](Text text) { options.lens_radius = parse_number(text, 0, largest_magnitude); });
    add(app, "--focus", "DISTANCE", "What is sharp; by default, the target",
        [&](Text text) { options.focus_distance = parse_number(text, 0, largest_magnitude); });
    add(app, "--environment", "FILE|R,G,B|sky|none",
        "Light from an .hdr or .exr panorama, a colour or daylight",
        [&](Text text) { options.environment = parse_path(text).string(); });
    add(app, "--environment-rotation", "DEGREES", "Turn the panorama about the vertical",
        [&](Text text) { options.environment_rotation = parse_number(text, -360, 360); });
    add(app, "--environment-strength", "FACTOR", "Multiply the environment's light",
        [&](Text text) { options.environment_strength = parse_number(text, 0, largest_magnitude); });
    app.add_flag("--transparent", options.transparent, "Leave the background out, with an alpha channel");
}

void add_picture_options(CLI::App& app, Options& options) {
    app.add_option_function<std::string>(
        "SCENE", [&](Text text) { options.scene = parse_path(text); },
        "A .scn, .gltf, .glb or .obj file; by default, a Cornell box");
    add(app, "--size", "WxH", "Default 1024x768", [&](Text text) {
        options.size = parse_size(text);
        options.size_given = true;
    });
    add(app, "--spp", "N", "Stop at N samples per pixel",
        [&](Text text) { options.spp = static_cast<std::uint32_t>(parse_whole(text, 1, spp_limit)); });
    add(app, "--time", "SECONDS", "Stop after that much rendering",
        [&](Text text) { options.seconds = parse_number(text, 0.001, 1e9); });
    add(app, "--seed", "N", "Default 0", [&](Text text) { options.seed = parse_whole(text, 0, UINT64_MAX); });
    add(app, "--lighting", "classic|physical", "Override the scene's lighting model",
        [&](Text text) { options.lighting = parse_lighting(text); });
    add(app, "--max-depth", "N", "Override the scene's number of bounces",
        [&](Text text) { options.max_depth = static_cast<int>(parse_whole(text, 0, depth_limit)); });
    add(app, "--exposure", "STOPS", "Brighten or darken the displayed picture",
        [&](Text text) { options.display.exposure = parse_number(text, -64, 64); });
    add(app, "--tonemap", "standard|filmic", "Clip highlights (default), or roll them off",
        [&](Text text) { options.display.tonemap = parse_tonemap(text); });
    app.add_flag("--denoise", options.denoise, "Filter the noise with Open Image Denoise");
    add_scene_options(app, options.scene_options);
    add_device_options(app, options);
}

void add_output_options(CLI::App& app, Options& options) {
    add(app, "-o,--output", "FILE", "A .png (as displayed), or an .exr or .pfm (linear); repeatable",
        [&](Text text) { options.outputs.push_back(parse_path(text)); });
    app.add_flag("--layers", options.layers, "Add albedo and normal layers to each .exr");
    add(app, "--report", "FILE.json", "Write what each device did",
        [&](Text text) { options.report = parse_path(text); });
    add(app, "--trace", "FILE.json", "Write each device's timeline, for Perfetto",
        [&](Text text) { options.trace = parse_path(text); });
    add(app, "--checkpoint", "FILE", "Save progress there, and refresh the picture each time",
        [&](Text text) { options.checkpoint = parse_path(text); });
    add(app, "--checkpoint-every", "SECONDS", "Default 60",
        [&](Text text) { options.checkpoint_seconds = parse_number(text, 0.001, 1e9); });
    app.get_option("--checkpoint-every")->needs("--checkpoint");
    app.add_flag("--resume", options.resume, "Continue from the checkpoint, if there is one yet")
        ->needs("--checkpoint");
}

void check_finishing(const Options& options) {
    if (options.denoise && !missing_denoiser().empty()) {
        throw InputError(fmt::format("--denoise: {}", missing_denoiser()));
    }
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
    add(app, "--report", "FILE.json", "Keep a file up to date with what each device has done",
        [&](Text text) { options.report = parse_path(text); });

    const auto add_command = [&](Command command, Text name, Text help) -> CLI::App& {
        return *app.add_subcommand(name, help)->footer("")->callback([&options, command] {
            options.command = command;
        });
    };
    CLI::App& render =
        add_command(Command::Render, "render", "Render to files: 256 spp, without --spp or --time");
    add_picture_options(render, options);
    add_output_options(render, options);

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
    add(bench, "--trace", "FILE.json", "Write each device's timeline, for Perfetto",
        [&](Text text) { options.trace = parse_path(text); });

    try {
        std::ranges::reverse(arguments);  // as CLI11 wants them
        app.parse(arguments);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw InputError(fmt::format("{} (see equilux --help)", error.what()));
    }
    check_finishing(options);
    return options;
}

}  // namespace equilux
