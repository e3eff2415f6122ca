
#include <algorithm>
#include <mutex>

#include "engine/film/denoise.hpp"
#include "library/bridge.hpp"
#include "library/host_process.hpp"

namespace equilux::v1 {

struct Session::Contents {
    equilux::Session engine;
    std::recursive_mutex mutex;      // on_progress may ask for the partial picture
    std::optional<Display> display;  ///< While a render is under way.
};

namespace {

RenderSettings settings_for(const RenderOptions& options) {
    RenderSettings settings{.size = checked_size(options.width, options.height),
                            .spp = spp_limit,
                            .seed = options.seed,
                            .exact = options.exact,
                            .denoise = options.denoise,
                            .caller_copies_passes = true};
    if (options.spp != 0) settings.spp = checked(options.spp, {1, spp_limit}, "the samples per pixel");
    if (options.seconds != 0) settings.seconds = checked(options.seconds, {0.001, 1e9}, "the seconds");
    if (!options.devices.empty()) settings.devices.names = options.devices;
    for (const std::string& names : options.passes) {
        for (const std::string& pass : parse_passes(names)) settings.passes.push_back(pass);
    }
    read_settings(options.settings, settings,
                  {OptionGroup::Scene, OptionGroup::Picture, OptionGroup::Devices, OptionGroup::Output},
                  "acts while a scene is read: give it to the scene's load");
    return settings;
}

Progress progress_of(const RenderStatus& status, const RenderSettings& settings) {
    const auto samples = static_cast<double>(status.samples);
    const double of_samples = samples / std::max(1.0, samples + static_cast<double>(status.samples_left));
    const double of_time = status.seconds / settings.seconds.value_or(Job{}.seconds);
    const double done = std::min(1.0, std::max(of_samples, of_time));
    return {status.state == RenderState::Complete ? 1 : done, status.spp, status.seconds};
}

/// Throws if they were all lost before anything was rendered.
std::vector<std::string> lost_devices(const RenderStatus& status) {
    std::vector<std::string> lines;
    std::string all;
    for (const WorkerStatus& worker : status.workers) {
        if (worker.state != WorkerState::Failed && worker.state != WorkerState::Excluded) continue;
        lines.push_back(fmt::format("{} ({}): {}", worker.info.id, worker.info.name, worker.reason));
        all += "\n  " + lines.back();
    }
    if (status.state == RenderState::NoWorkers && status.samples == 0)
        throw std::runtime_error("no usable device is left" + all);
    return lines;
}

Picture render_with(equilux::Session& engine, std::optional<Display>& display, const Scene& scene,
                    const RenderOptions& options, const std::function<bool(const Progress&)>& on_progress) {
    RenderSettings settings = settings_for(options);
    // Drivers set variables as they start, and the host's setenv() is not safe beside threads of ours.
    start_drivers(settings.devices);
    if (settings.denoise && settings.devices.may_have_gpu()) open_gpu_denoiser();
    LoadedScene adjusted{.scene = SceneAccess::engine_scene(scene), .timeline = SceneAccess::timeline(scene)};
    adjust_scene(adjusted, settings.scene_options);
    settings.timeline = std::move(adjusted.timeline);
    if (options.next != nullptr && has_flow(settings)) {
        LoadedScene next{SceneAccess::engine_scene(*options.next)};
        adjust_scene(next, settings.scene_options);
        settings.next_scene = std::make_shared<const equilux::Scene>(std::move(next.scene));
    }
    display = settings.display;
    display->encoding = encoding_for(adjusted.scene);

    bool wanted = true;
    const Listener listener{[&](const RenderStatus& status) {
                                wanted =
                                    wanted && (!on_progress || on_progress(progress_of(status, settings)));
                                return wanted;
                            },
                            [&](MessageKind kind, const std::string& text) {
                                if (kind == MessageKind::Warning || kind == MessageKind::Failure)
                                    adjusted.warnings.push_back(text);
                            }};
    equilux::Picture rendered = engine.render(std::move(adjusted.scene), settings, listener);
    const RenderStatus& status = rendered.report.status;
    listener.on_progress(status);
    engine.write_reports(rendered.report, settings, listener);

    Picture picture = picture_of(std::move(rendered.image), status.size, *display);
    picture.spp = status.spp;
    picture.noise = status.noise.value_or(0);
    picture.complete = rendered.complete();
    picture.warnings = lost_devices(status);
    picture.warnings.insert(picture.warnings.end(), adjusted.warnings.begin(), adjusted.warnings.end());
    picture.report = report_json(rendered.report);
    return picture;
}

}  // namespace

Session::Session() : contents_(std::make_unique<Contents>()) {}

Session::~Session() {
    // Ending it would wait for threads that only the parent has.
    if (is_forked_after_render()) [[maybe_unused]]
        const Contents* left = contents_.release();
}

Picture Session::render(const Scene& scene, const RenderOptions& options,
                        const std::function<bool(const Progress&)>& on_progress) {
    prepare_host_process();
    const std::scoped_lock lock(contents_->mutex);
    if (contents_->display)
        throw std::invalid_argument("a session cannot render from within its own on_progress");
    const auto end_render = [](std::optional<Display>* display) { display->reset(); };
    const std::unique_ptr<std::optional<Display>, decltype(end_render)> under_way(&contents_->display);
    return with_public_errors(
        [&] { return render_with(contents_->engine, contents_->display, scene, options, on_progress); });
}

Picture Session::partial_picture() const {
    const std::scoped_lock lock(contents_->mutex);
    if (!contents_->display)
        throw std::invalid_argument("a partial picture can be had only from within on_progress");
    equilux::Picture partial = contents_->engine.partial_picture();
    Picture picture = picture_of(std::move(partial.image), partial.report.status.size, *contents_->display);
    picture.spp = partial.report.status.spp;
    return picture;
}

Picture render(const Scene& scene, const RenderOptions& options,
               const std::function<bool(const Progress&)>& on_progress) {
    return Session().render(scene, options, on_progress);
}

}  // namespace equilux::v1
