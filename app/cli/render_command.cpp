#include <algorithm>

#include <fmt/core.h>

#include "app/cli/checkpointer.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/json.hpp"
#include "app/cli/outputs.hpp"
#include "app/cli/overrides.hpp"
#include "app/cli/process.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/setup.hpp"
#include "engine/base/files.hpp"
#include "engine/film/image_file.hpp"
#include "engine/render/batch.hpp"

namespace equilux {

namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t default_spp = 256;
constexpr double shutdown_seconds = 2;

/// Everything that the command will write. No two may be one file.
std::vector<fs::path> files_to_write(const Options& options) {
    if (options.outputs.empty()) throw InputError("render needs a file to write: add -o picture.png");
    std::vector<fs::path> files;
    const auto identity = [](const fs::path& path) {
        std::error_code unreachable;
        const fs::path resolved = fs::weakly_canonical(fs::absolute(path), unreachable);
        return unreachable ? path : resolved;
    };
    for (const fs::path& output : options.outputs) {
        require_image_format(output, options.size.width, options.size.height);
        files.push_back(output);
    }
    for (const fs::path& file : {options.report, options.trace, options.checkpoint}) {
        if (file.empty()) continue;
        if (std::ranges::count(files, identity(file), identity) > 0) {
            throw InputError(fmt::format("{} is named for two different outputs", file.string()));
        }
        files.push_back(file);
    }

    return files;
}

/// One file's failure must not cost the others.
bool attempt(const std::function<void()>& write) {
    try {
        write();
        return true;
    } catch (const std::system_error& error) {
        note(fmt::format("equilux: {}", error.what()));
        return false;
    }
}

std::vector<WorkerInfo> infos_of(const std::vector<std::unique_ptr<Worker>>& workers) {
    std::vector<WorkerInfo> infos(workers.size());
    std::ranges::transform(workers, infos.begin(), &Worker::info);
    return infos;
}

void print_summary(const Options& options, const Report& report) {
    const RenderStatus& status = report.status;
    std::string names;
    for (const fs::path& output : options.outputs) names += (names.empty() ? "" : ", ") + output.string();
    say(fmt::format("{}: {}x{}, {} spp in {:.2f} s, {}", names, status.size.width, status.size.height,
                    status.spp, status.seconds, format_rate(report.samples_per_second())));
    for (const WorkerStatus& worker : status.workers) {
        if (status.samples == 0) break;  // the checkpoint held them all
        const double share = static_cast<double>(worker.samples) / static_cast<double>(status.samples);
        say(fmt::format("  {:<{}}{:5.1f}%  {}{}", worker.info.id, worker.info.host.empty() ? 8 : 16,
                        100 * share, worker.info.name,
                        worker.info.host.empty() ? "" : " on " + worker.info.host));
    }
}

}  // namespace

int render_command(const Options& options, const WorkerSource& find_workers) {
    const std::vector<fs::path> files = files_to_write(options);
    require_memory_for(options.size);
    std::optional<Scene> scene = scene_for(options);
    const Job job = job_for(options, *scene, default_spp);
    const std::shared_ptr<Film> film = make_film(job);
    Checkpointer checkpointer(options, *scene, *film);
    scene.reset();
    for (const fs::path& file : files) require_writable(file);
    std::vector<std::unique_ptr<Worker>> workers = find_workers(options.devices);
    const Overrides overrides = resolve_overrides(options, infos_of(workers));

    Render render(std::move(workers), {.timeline_length = options.trace.empty() ? 0 : trace_length});
    overrides.apply_to(render);
    Progress progress(job, options.quiet);
    const auto on_progress = [&](const RenderStatus& status) {
        // Again and again, because LLVM installs handlers of its own when a runtime first compiles.
        catch_stop_signals();
        progress.update(status);
        checkpointer.update(status, progress);
        return stop_signal_exit_code() == 0;
    };
    try {
        run_batch(render, job, {.wait_for_all = overrides.any(), .on_progress = on_progress, .film = film});
    } catch (...) {
        render.shut_down(0);
        throw;
    }
    render.stop();
    progress.clear();

    // These files come first: a hung driver may be about to delay the shutdown.
    const RenderStatus outcome = render.status();
    checkpointer.finish(outcome);
    const bool has_picture = outcome.samples + checkpointer.resumed_samples() > 0;
    bool written = true;
    if (has_picture) {
        Image image = film->snapshot();
        written &= finish_image(options, image);
        for (const fs::path& output : options.outputs) {
            written &= attempt([&] { write_image(output, image, options.display); });
        }
    }
    render.shut_down(shutdown_seconds);
    Report report{render.status(), seconds_since_launch(), checkpointer.resumed_samples()};
    report.status.capped_samples += checkpointer.resumed_capped_samples();
    report.status.state = outcome.state;
    progress.update(report.status);
    progress.clear();
    if (!options.report.empty()) written &= attempt([&] { write_file(options.report, report_json(report)); });
    if (!options.trace.empty()) {
        written &= attempt([&] { write_file(options.trace, trace_json(report.status, render.timeline())); });
    }

    if (report.status.capped_samples > 0) {
        warn(fmt::format("{} samples were too bright to store, and were capped",
                         report.status.capped_samples));
    }
    if (outcome.state != RenderState::Complete) {
        const bool interrupted = stop_signal_exit_code() != 0;
        note(fmt::format("equilux: {}; {}", interrupted ? "interrupted" : "no usable device is left",
                         has_picture ? fmt::format("the picture is partial, at {} spp", outcome.spp)
                                     : "nothing was rendered"));
        return interrupted && written ? stop_signal_exit_code() : 1;
    }
    if (written && !options.quiet) print_summary(options, report);
    return written ? stop_signal_exit_code() : 1;
}

}  // namespace equilux
