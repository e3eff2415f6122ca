#include "engine/session/session.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/core.h>

#include "engine/base/files.hpp"
#include "engine/device/device_worker.hpp"
#include "engine/film/denoise.hpp"
#include "engine/film/image_file.hpp"
#include "engine/film/stamp.hpp"
#include "engine/options/option_table.hpp"
#include "engine/options/overrides.hpp"
#include "engine/options/scene_options.hpp"
#include "engine/outputs/json.hpp"
#include "engine/outputs/output_files.hpp"
#include "engine/outputs/written_frames.hpp"
#include "engine/render/batch.hpp"
#include "engine/session/job.hpp"

namespace equilux {

namespace {

constexpr double shutdown_seconds = 2;
constexpr double low_priority_lease_seconds = 0.008;  // half a frame at 60 Hz
constexpr double interactive_lease_seconds =
    0.01;  // a change waits for the two leases that each device holds
constexpr std::size_t activities_per_worker = 2048;  // for the window's timeline

}  // namespace

std::vector<std::unique_ptr<Worker>> built_in_stand_in(const DeviceChoice& choice, const Warn& /*warn*/) {
    Device cpu = native_cpu();
    cpu.low_priority = choice.low_priority;
    cpu.default_units = std::max(1, cpu.default_units - 1);
    return make_workers({cpu});
}

Session::Session(WorkerSource find_workers, const RenderOptions& options)
    : find_workers_(std::move(find_workers)), options_(options) {}

Picture Session::render(Scene scene, const RenderSettings& settings, const Listener& listener) {
    if (settings.sequence.any()) {
        const Frames frames(std::move(scene), settings);
        const auto [first, last] = frames.range();
        if (first != last) {
            throw InputError(
                fmt::format("there are {} frames: choose one with --frames, or have the program number them "
                            "by putting #### in the name of each output",
                            last - first + 1));
        }
        auto [posed, own_settings] = frame(frames, first);
        for (const std::string& warning : frames.warnings())
            listener.on_message(MessageKind::Warning, warning);
        return render(std::move(posed), own_settings, listener);
    }
    const bool is_among_all = settings.passes == parse_passes("all");
    if (has_flow(settings) && !is_among_all && !settings.next_scene)
        listener.on_message(MessageKind::Warning, "the flow is zero, since there is no next frame or view");
    const auto start = std::chrono::steady_clock::now();
    Task task = plan(scene, settings);
    scene = {};  // a caller who has moved it here wants the memory for the render
    trace(task, listener);
    Picture picture = finish(std::move(task), listener);
    picture.report.total_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return picture;
}

Session::Task Session::plan(const Scene& scene, RenderSettings settings) {
    check_settings(settings);
    settings.passes = passes_in_full(scene, settings.passes);
    std::future<bool> denoiser;
    if (settings.denoise && settings.devices.may_have_gpu())
        denoiser = std::async(std::launch::async | std::launch::deferred, open_gpu_denoiser);
    const std::vector<std::filesystem::path> files = files_to_write(settings);
    require_sources_kept(settings, scene);
    auto film_zeros = Footprint(settings).zeros_meanwhile<std::uint64_t>();
    packed_ = pack_for(scene, settings, packed_ ? &*packed_ : nullptr);
    Footprint(settings, packed_->features.channels).require();
    Task task{settings, job_for(*packed_, settings, /*is_final=*/settings.checkpoint.empty())};
    task.settings.display.encoding = encoding_for(scene);
    task.pass_sources = pass_sources(scene, task.job.scene, settings);
    task.report.camera = task.pass_sources.camera;
    task.named_passes = NamedPasses(scene, *packed_, settings);
    task.denoiser = std::move(denoiser);
    task.film = make_film(task.job, film_zeros.get());
    task.checkpointer = std::make_unique<Checkpointer>(task.settings, scene, task.film);
    if (!settings.checkpoint.empty() && task.checkpointer->max_depth() != scene.max_depth) {
        packed_->data.segment_limit = task.checkpointer->max_depth() + 1;
        task.job = job_for(*packed_, settings);
    }
    // Only under a checkpoint's lock is it sure that nobody is still writing them.
    if (!settings.checkpoint.empty()) {
        for (const std::filesystem::path& file : files) unfinished_files_.remove(file);
    }
    for (const std::filesystem::path& file : files) require_writable(file);
    return task;
}

std::pair<Scene, RenderSettings> Session::frame(const Frames& frames, int number) {
    Scene scene = frames.scene_of(number);
    RenderSettings settings = frames.settings_of(number);
    settings.frame_stamp = frame_stamp(digester_, scene, settings);
    return {std::move(scene), std::move(settings)};
}

void Session::trace(Task& task, const Listener& listener) {
    Checkpointer& checkpointer = *task.checkpointer;
    checkpointer.announce(listener);
    Render& render = devices(task.settings);
    if (!std::exchange(has_warned_, true)) {
        for (const std::string& warning : device_warnings_)
            listener.on_message(MessageKind::Warning, warning);
    }
    const Overrides overrides = resolve_overrides(task.settings, workers_of(render));
    overrides.apply_to(render);
    for (const std::string& warning : overrides.warnings) listener.on_message(MessageKind::Warning, warning);
    task.footprint().require(Footprint::Part::TracedPasses);
    task.passes = std::make_unique<Passes>(task.settings, task.job, std::move(task.pass_sources));
    task.image_zeros = task.footprint().zeros_meanwhile<float>();
    bool memory_checked = false;
    const auto on_progress = [&](const RenderStatus& status) {
        // Only now have the runtimes taken their share, and a refusal still costs no more than a moment.
        if (status.samples > 0 && !std::exchange(memory_checked, true)) {
            task.reserve = task.footprint().reserve_finishing();
            if (!task.settings.checkpoint.empty()) task.reserve.reset();  // each save makes pictures too
        }
        checkpointer.update(status, listener);
        return listener.on_progress(status);
    };
    const auto run = [&](const Job& job, const std::shared_ptr<Film>& film, const auto& watch) {
        try {
            const BatchOptions batch{.wait_for_all = overrides.any(), .on_progress = watch, .film = film};
            if (run_batch(render, job, batch).state == RenderState::Complete) return true;
        } catch (...) {
            stop_devices();
            throw;
        }
        stop_devices();
        return false;
    };
    film_ = task.film;
    const bool is_complete = run(task.job, task.film, on_progress);
    const RenderStatus& status = task.report.status = render.status();
    // The listener's progress is the picture's own, and so stands still during the passes.
    RenderStatus going_on = status;
    going_on.state = RenderState::Running;
    const auto render_pass = [&](const Job& job, const std::shared_ptr<Film>& film) {
        return run(job, film, [&](const RenderStatus&) { return listener.on_progress(going_on); });
    };
    if (is_complete) task.named_passes.render_with(render_pass, listener);
    if (status.state == RenderState::NoWorkers && status.samples == 0 &&
        std::ranges::count(status.workers, out_of_memory, &WorkerStatus::reason) > 0)
        task.footprint().require_room_for_devices();
    task.report.resumed_samples = checkpointer.resumed_samples();
}

Picture Session::finish(Task task, const Listener& listener) {
    Picture picture{.report = std::move(task.report)};
    RenderStatus& status = picture.report.status;
    task.reserve.reset();
    task.checkpointer->finish(status, listener);
    if (status.samples + picture.report.resumed_samples == 0) return picture;
    picture.image =
        task.film->snapshot(task.image_zeros.valid() ? task.image_zeros.get() : std::vector<float>{});
    restyle_caught_shadows(picture.image, task.settings.caught_shadows);
    picture.image.camera = picture.report.camera;
    picture.faultless &= attempt_writing([&] { task.passes->add_to(picture.image, *task.film); }, listener);
    picture.faultless &= task.named_passes.add_to(picture.image, listener);
    picture.faultless &= finish_image(task.settings, picture.image, listener);
    if (const auto& stamp = task.settings.frame_stamp)
        picture.image.stamp = picture.complete() && picture.faultless ? *stamp : unfinished_stamp;
    picture.faultless &= write_outputs(task.settings, picture.image, listener);
    if (std::ranges::any_of(task.settings.outputs, is_display_format)) {
        if (const auto warning = exposure_warning(picture.image, task.settings.display))
            listener.on_message(MessageKind::Warning, *warning);
    }
    for (const std::string& warning : picture_warnings(status))
        listener.on_message(MessageKind::Warning, warning);
    return picture;
}

Picture Session::partial_picture() const {
    const std::shared_ptr<const Film> film = film_.lock();
    return {without_passes((film ? film : render_->film())->snapshot()), {render_->status()}};
}

bool Session::write_reports(const Report& report, const RenderSettings& settings,
                            const Listener& listener) const {
    const auto write = [&](const std::filesystem::path& path, const auto& text) {
        return path.empty() || attempt_writing([&] { write_file(path, text()); }, listener);
    };
    const bool reported = write(settings.report, [&] { return report_json(report); });
    const bool traced = write(settings.trace, [&] {
        return trace_json(report.status, render_ ? render_->timeline() : std::vector<Activity>{});
    });
    return reported && traced;
}

void Session::shut_down(Report& report) {
    if (!render_) return;
    stopped_ = true;
    render_->shut_down(shutdown_seconds);
    const RenderStatus last = render_->status();
    for (std::size_t i = 0; i < report.status.workers.size(); ++i) {
        report.status.workers[i].state = last.workers[i].state;
        report.status.workers[i].reason = last.workers[i].reason;
    }
}

Render& Session::devices(const RenderSettings& settings) {
    if (!render_ || stopped_ || interactive_ || settings.devices != choice_) open_devices(settings, false);
    return *render_;
}

InteractiveRender& Session::interact(const RenderSettings& settings, PictureSink& sink,
                                     const WorkerSource& find_stand_ins) {
    if (interactive_ && settings.devices == choice_) return *interactive_;
    open_devices(settings, true);
    interactive_ = std::make_unique<InteractiveRender>(*render_, sink, find_stand_ins(choice_, {}));
    return *interactive_;
}

void Session::open_devices(const RenderSettings& settings, bool is_interactive) {
    interactive_.reset();
    render_.reset();
    device_warnings_.clear();
    has_warned_ = false;
    const auto note = [&](const std::string& warning) { device_warnings_.push_back(warning); };
    std::vector<std::unique_ptr<Worker>> workers = find_workers_(settings.devices, note);
    RenderOptions options = options_;
    if (is_interactive) {
        options.policy.lease_seconds = interactive_lease_seconds;
        options.policy.first_round_seconds = 2 * interactive_lease_seconds;
        options.policy.efficient_depth = 16;  // a longer round would be seen creeping over the picture
        options.timeline_length = activities_per_worker * workers.size();
    }
    if (settings.devices.low_priority) options.policy.lease_seconds = low_priority_lease_seconds;
    if (!settings.trace.empty()) options.timeline_length = trace_length;
    render_ = std::make_unique<Render>(std::move(workers), options);
    choice_ = settings.devices;
    stopped_ = false;
}

void Session::stop_devices() {
    stopped_ = true;
    render_->stop();
}

}  // namespace equilux
