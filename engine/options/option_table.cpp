#include "engine/options/option_table.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/film/denoise.hpp"
#include "engine/options/frames.hpp"
#include "engine/options/option_kinds.hpp"
#include "engine/options/pass_kinds.hpp"

namespace equilux {

namespace {

using namespace option_kinds;

std::vector<Option> picture_options(RenderSettings& settings) {
    const auto read_size = [&settings](Text text) {
        settings.width_only = text.find_first_not_of("0123456789") == std::string::npos && !text.empty();
        const int width = settings.width_only ? static_cast<int>(parse_whole(text, 1, image_side_limit)) : 0;
        settings.size = settings.width_only ? TileGrid{width, std::max(1, width * 3 / 4)} : parse_size(text);
        settings.size_given = true;
    };
    return {
        {"--size", "WxH|W", "Default 1024x768; a width alone takes its height from the file's camera",
         read_size,
         [&settings] {
             const auto [width, height] = std::pair{settings.size.width, settings.size.height};
             return settings.width_only ? std::to_string(width) : fmt::format("{}x{}", width, height);
         }},
        whole("--spp", "Stop at N samples per pixel", settings.spp, 1, spp_limit),
        number("--time", "SECONDS", "Stop after that much rendering", settings.seconds, 0.001, 1e9),
        number("--noise", "LEVEL", "Stop each part when it is that clean; 0.004 is one step of 255",
               settings.noise, 1e-4, 1),
        flag("--even", "Spread the samples of --time evenly, not where they help most", settings.even),
        whole("--seed", "Default 0", settings.seed, 0, UINT64_MAX),
        flag("--exact", "The same bytes on every kind of device, more slowly", settings.exact),
        choice<BuildEffort>("--bvh", "Start sooner, or trace faster; the picture is the same", settings.bvh,
                            {"quick", "usual", "thorough"}),
    };
}

std::vector<Option> path_options(SceneOptions& scene) {
    std::vector<Option> options{
        choice<Lighting>("--lighting", "Override the scene's lighting model", scene.lighting,
                         {"classic", "physical"}),
        whole("--max-depth", "Override the scene's number of bounces", scene.max_depth, 0, depth_limit),
        number("--clamp", "N", "Limit indirect light to N: no fireflies, but a little darker", scene.clamp, 0,
               largest_magnitude),
        flag("--regularise", "Roughen surfaces after a diffuse bounce: fewer fireflies, softer caustics",
             scene.regularise),
        number("--clamp-direct", "N", "Limit direct light likewise", scene.direct_clamp, 0,
               largest_magnitude),
        number("--filter-glossy", "AMOUNT",
               "Roughen surfaces after a wide bounce, as Cycles does; its default is 1", scene.filter_glossy,
               0, largest_magnitude),
        flag("--no-reflective-caustics", "Leave out the light that glossy surfaces throw on diffuse ones",
             scene.no_reflective_caustics),
        flag("--no-refractive-caustics", "Leave out the light that glass throws on diffuse surfaces",
             scene.no_refractive_caustics),
    };
    for (std::size_t kind = 0; kind < bounce_kinds.size(); ++kind) {
        const std::string_view name = bounce_kinds[kind].name;
        options.push_back(whole(fmt::format("--{}-bounces", name), fmt::format("At most N {} bounces", name),
                                scene.bounces[kind], 0, depth_limit));
    }
    return options;
}

std::vector<Option> sensor_options(SceneOptions& scene) {
    return {
        choice<PixelFilter>("--filter", "The pixel filter; a box by default", scene.filter,
                            {pixel_filter_names.begin(), pixel_filter_names.end()}),
        number("--filter-width", "PIXELS", "Of any filter but the box; default 1.5", scene.filter_width,
               Sensor::least_width, Sensor::most_width),
        number("--film-exposure", "FACTOR", "Multiply the light, in linear files too", scene.film_exposure, 0,
               largest_magnitude),
    };
}

Option noting(bool& given, Option option) {
    option.read = [&given, read = std::move(option.read)](Text text) {
        read(text);
        given = true;
    };
    return option;
}

std::vector<Option> display_options(RenderSettings& settings) {
    const auto read_exposure = [&display = settings.display](Text text) {
        const bool automatic = lower_case(text) == "auto";
        display.exposure = automatic ? 0 : parse_number(text, -64, 64);
        display.auto_exposure = automatic;
    };
    return {
        noting(settings.exposure_given,
               {"--exposure", "STOPS|auto", "Brighten or darken the displayed picture", read_exposure,
                [&settings] {
                    return settings.display.auto_exposure ? "auto" : Spelling::of(settings.display.exposure);
                }}),
        noting(settings.tonemap_given,
               choice<Tonemap>("--tonemap", "Clip highlights (default), or roll them off",
                               settings.display.tonemap, {tonemap_names.begin(), tonemap_names.end()})),
        flag("--no-learning", "Sample without learning from the scene, for comparison", settings.no_learning),
        choice<LightPaths>("--light-paths", "Trace paths from lights where they pay, or else for comparison",
                           settings.light_paths, {"auto", "always", "never"}),
        noting(settings.denoise_given,
               flag("--denoise", "Filter the noise with Open Image Denoise", settings.denoise)),
    };
}

std::vector<Option> load_options(SceneOptions& scene) {
    return {
        value("--camera", "NAME|N", "One of a model's cameras, by name or by number from 0", scene.camera,
              std::identity{}),
        value("--variant", "NAME|N", "One of a glTF's material variants, by name or by number from 0",
              scene.variant, std::identity{}),
        choice<Axis>("--up", "The axis that points up in a model's file", scene.up, {"x", "y", "z"}),
        whole("--texture-limit", "Shrink textures to at most N pixels a side", scene.texture_limit, 1,
              1 << 30),
    };
}

std::vector<Option> camera_options(SceneOptions& scene) {
    return {
        value("--eye", "X,Y,Z", "Where the camera is", scene.eye, parse_point),
        value("--target", "X,Y,Z", "What it looks at", scene.target, parse_point),
        number("--fov", "DEGREES", "The vertical field of view", scene.field_of_view, 0.001, 179.999),
        number("--lens-radius", "LENGTH", "Depth of field: a larger lens blurs more", scene.lens_radius, 0,
               largest_magnitude),
        number("--focus", "DISTANCE", "What is sharp; by default, the target", scene.focus_distance, 0,
               largest_magnitude),
    };
}

std::vector<Option> environment_source(SceneOptions& scene) {
    return {
        value("--environment", "FILE|R,G,B|sky|studio|none",
              "Light from an .hdr or .exr panorama, a colour, daylight or softboxes", scene.environment,
              [](Text text) { return parse_path(text).string(); }),
    };
}

std::vector<Option> environment_options(SceneOptions& scene) {
    return {
        number("--environment-rotation", "DEGREES", "Turn the panorama about the vertical",
               scene.environment_rotation, -360, 360),
        number("--environment-strength", "FACTOR", "Multiply the environment's light",
               scene.environment_strength, 0, largest_magnitude),
        number("--medium", "DENSITY", "Fill the scene with fog, or change its density; 0 for none",
               scene.medium, 0, largest_magnitude),
        list("--light-group", "NAME=LIGHT,...",
             "Put an object, 'lamp N', 'sphere N' or the environment in a group, for --passes groups",
             scene.light_groups, parse_group_members),
        flag("--ground", "Add a floor that shows only shadows and reflections", scene.ground),
        flag("--transparent", "Leave the background out, with an alpha channel", scene.transparent),
        flag("--transparent-glass", "As --transparent, and the background shows through glass too",
             scene.transparent_glass),
    };
}

std::vector<Option> device_options(RenderSettings& settings) {
    return {
        value("--devices", "LIST", "all (default), gpu, cpu, native, or ids such as gpu0,cpu0.1",
              settings.devices.names, parse_names),
        value("--cpu-split", "numa|none|N",
              "One part per NUMA node (default), the whole CPU, or N equal parts", settings.devices.cpu_parts,
              parse_cpu_split),
        value("--cpu-lanes", "1|4|8|16", "Paths per CPU vector; by default, what suits the CPU",
              settings.devices.cpu_lanes, parse_cpu_lanes),
        choice<KernelChoice>("--kernels",
                             "Start on general kernels (auto), keep to them, or wait for the scene's own",
                             settings.devices.kernels, kernel_choice_names),
        flag("--low-priority", "Keep the desktop usable: short launches, low priority, a spare core",
             settings.devices.low_priority),
        list("--compute-units", "ID=N,...", "Use only N of a device's cores or multiprocessors",
             settings.compute_units, [](Text text) { return parse_counts(text, false); }),
        list("--share", "ID=WEIGHT,...", "A manual ratio: weights if every device is named, else percentages",
             settings.shares, parse_shares),
        list("--work-group", "N|ID=N,...", "Override the tuned work-group size; bare N is for the GPUs",
             settings.work_groups, [](Text text) { return parse_counts(text, true); }),
    };
}

std::vector<Option> sequence_options(SequenceOptions& sequence) {
    return {
        value("--frames", "N|A-B", "Play the animation; #### in each -o becomes the frame's number",
              sequence.frames, parse_frames),
        number("--fps", "RATE", "Frame N is at N/RATE seconds; default 24", sequence.fps, 0.001, 1e6),
        value("--animation", "NAME|N", "One of a model's animations, by name or by number from 0",
              sequence.animation, std::identity{}),
        whole("--turntable", "Turn the model once around in N frames, under fixed lights", sequence.turntable,
              1, frame_limit),
        value("--cameras", "FILE.json", "A frame for each view in a list", sequence.cameras, parse_path),
        number("--shutter", "FRAMES", "Motion blur: how long the shutter is open, such as 0.5",
               sequence.shutter, 0, 1),
    };
}

std::vector<Option> output_options(RenderSettings& settings) {
    return {
        list("-o,--output", "FILE", "A .png or .jpg (as displayed), or an .exr or .pfm (linear); repeatable",
             settings.outputs, [](Text text) { return std::vector{parse_path(text)}; }),
        value("--region", "X,Y,W,H", "Render only that part of the picture, in pixels from its top left",
              settings.region, parse_region),
        list("--passes", "LIST", "Add passes to each .exr, such as depth,normal,object; lobes; or all",
             settings.passes, parse_passes),
        value("--mist", "START,DEPTH,POWER", "How the mist pass rises with distance; default 5,25,2",
              settings.mist,
              [](Text text) {
                  const Vec3 mist = parse_point(text);
                  if (mist.y < 0 || mist.z <= 0)
                      throw InputError(fmt::format(
                          "found '{}', expected a depth that is not negative and a positive power", text));
                  return mist;
              }),
        number("--ao-distance", "LENGTH", "How far the ao pass looks; default 10", settings.ao_distance, 0,
               largest_magnitude),
        flag("--layers", "Add albedo and normal layers to each .exr", settings.layers),
        value("--report", "FILE.json", "Write what each device did", settings.report, parse_path),
        value("--trace", "FILE.json", "Write each device's timeline, for Perfetto", settings.trace,
              parse_path),
        value("--checkpoint", "FILE", "Save progress there, and refresh the picture each time",
              settings.checkpoint, parse_path),
        number("--checkpoint-every", "SECONDS", "Default 60", settings.checkpoint_seconds, 0.001, 1e9),
        flag("--resume", "Continue from the checkpoint, if any, and skip finished frames", settings.resume),
    };
}

}  // namespace

void Option::set(const std::string& value) const {
    try {
        read(value);
        if (given != nullptr) given->insert(name.substr(name.find("--") + 2));
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", name, error.what()));
    }
}

std::vector<Option> options_of(RenderSettings& settings) {
    std::vector<Option> all;
    const auto add = [&](OptionGroup group, std::vector<Option> options) {
        for (Option& option : options) {
            option.group = group;
            option.given = &settings.given;
            all.push_back(std::move(option));
        }
    };
    add(OptionGroup::Picture, picture_options(settings));
    add(OptionGroup::Scene, path_options(settings.scene_options));
    add(OptionGroup::Scene, sensor_options(settings.scene_options));
    add(OptionGroup::Picture, display_options(settings));
    add(OptionGroup::Load, load_options(settings.scene_options));
    add(OptionGroup::Scene, camera_options(settings.scene_options));
    add(OptionGroup::Load, environment_source(settings.scene_options));
    add(OptionGroup::Scene, environment_options(settings.scene_options));
    add(OptionGroup::Devices, device_options(settings));
    add(OptionGroup::Output, output_options(settings));
    add(OptionGroup::Output, sequence_options(settings.sequence));
    return all;
}

std::set<std::string> options_given(RenderSettings settings,
                                    const std::function<bool(const Option&)>& counts) {
    RenderSettings plain;
    const std::vector<Option> given = options_of(settings), defaults = options_of(plain);
    std::set<std::string> words;
    for (std::size_t i = 0; i < given.size(); ++i) {
        if ((!counts || counts(given[i])) && given[i].text() != defaults[i].text())
            words.insert(given[i].name + '=' + given[i].text());
    }
    return words;
}

void check_settings(const RenderSettings& settings) {
    if (settings.checkpoint.empty() && settings.checkpoint_seconds)
        throw InputError("--checkpoint-every requires --checkpoint");
    if (settings.checkpoint.empty() && settings.resume && !numbers_its_frames(settings))
        throw InputError("--resume requires --checkpoint, or frames with #### in their names");
    if (const SequenceOptions& sequence = settings.sequence;
        !sequence.any() && (sequence.shutter > 0 || sequence.fps != SequenceOptions{}.fps)) {
        throw InputError(fmt::format("{} requires --frames, --animation or --turntable",
                                     sequence.shutter > 0 ? "--shutter" : "--fps"));
    }
    if (settings.noise && settings.even) throw InputError("--noise cannot be combined with --even");
    if (settings.noise && settings.display.auto_exposure) {
        throw InputError(
            "--noise is measured in the displayed picture, so it needs a fixed --exposure, not auto");
    }
    if (const auto& region = settings.region;
        region && (region->left + region->size.width > settings.size.width ||
                   region->top + region->size.height > settings.size.height)) {
        throw InputError(fmt::format("--region: {} reaches outside the picture, which is {}x{}",
                                     Spelling::of(*region), settings.size.width, settings.size.height));
    }
    if (settings.denoise && !missing_denoiser().empty())
        throw InputError(fmt::format("--denoise: {}", missing_denoiser()));
}

}  // namespace equilux
