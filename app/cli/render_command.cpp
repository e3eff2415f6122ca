#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/progress.hpp"
#include "app/common/process.hpp"
#include "app/common/units.hpp"
#include "engine/session/footprint.hpp"
#include "engine/session/outputs.hpp"
#include "engine/session/scene_options.hpp"

namespace equilux {

namespace {

void print_summary(const Options& options, const Report& report) {
    const RenderStatus& status = report.status;
    std::string names;
    for (const auto& output : options.outputs) names += (names.empty() ? "" : ", ") + output.string();
    say(fmt::format("{}: {}x{}, {} in {:.2f} s, {}", names, status.size.width, status.size.height,
                    samples_and_noise(status), status.seconds, format_rate(report.samples_per_second())));
    for (const WorkerStatus& worker : status.workers) {
        if (status.samples == 0) break;  // the checkpoint held them all
        const double share = static_cast<double>(worker.samples) / static_cast<double>(status.samples);
        say(fmt::format("  {:<{}}{:5.1f}%  {}{}", worker.info.id, worker.info.host.empty() ? 8 : 16,
                        100 * share, worker.info.name,
                        worker.info.host.empty() ? "" : " on " + worker.info.host));
    }
}

}  // namespace

Scene scene_for(Options& options) {
    LoadedScene loaded = load_scene_for(options);
    for (const std::string& warning : loaded.warnings) warn(warning);
    fit_height(options, loaded);
    return std::move(loaded.scene);
}

Session& lasting_session(const WorkerSource& find_workers) {
    static Session& session = *new Session(find_workers);
    return session;
}

int render_command(Options options, const WorkerSource& find_workers) {
    if (options.outputs.empty()) throw InputError("render needs a file to write: add -o picture.png");
    // The session checks these too, but a large scene would take long to read first.
    files_to_write(options);
    require_memory_for(options.picture_size());

    Scene scene = scene_for(options);
    Session& session = lasting_session(find_workers);
    ProgressDisplay progress(options);
    const Listener listener = progress.listener();
    Picture picture = session.render(std::move(scene), options, listener);
    progress.clear();

    // The pictures were written first: a hung driver may delay this.
    Report& report = picture.report;
    session.shut_down(report);
    report.total_seconds = seconds_since_launch();
    progress.report_dropouts(report.status);
    const bool written = session.write_reports(report, options, listener) && picture.faultless;

    if (!picture.complete()) {
        const bool interrupted = stop_signal_exit_code() != 0;
        note(fmt::format("equilux: {}; {}", interrupted ? "interrupted" : "no usable device is left",
                         picture.image.values.empty()
                             ? "nothing was rendered"
                             : fmt::format("the picture is partial, at {} spp", report.status.spp)));
        return interrupted && written ? stop_signal_exit_code() : 1;
    }
    if (written && !options.quiet) print_summary(options, report);
    return written ? stop_signal_exit_code() : 1;
}

}  // namespace equilux
