#include <algorithm>

#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/progress.hpp"
#include "app/common/process.hpp"
#include "app/common/units.hpp"
#include "engine/io/blend/blend_reader.hpp"
#include "engine/options/file_defaults.hpp"
#include "engine/options/frames.hpp"
#include "engine/options/option_table.hpp"
#include "engine/options/scene_options.hpp"
#include "engine/outputs/output_files.hpp"
#include "engine/session/checkpointer.hpp"
#include "engine/session/footprint.hpp"
#include "engine/session/sequence.hpp"
#include "engine/system/process.hpp"

namespace equilux {

namespace {

std::string joined(const std::vector<std::filesystem::path>& files) {
    std::string names;
    for (const auto& file : files) names += (names.empty() ? "" : ", ") + file.string();
    return names;
}

void print_summary(const std::string& names, const Report& report) {
    const RenderStatus& status = report.status;
    say(fmt::format("{}: {}x{}, {} in {:.2f} s, {}", names, status.size.width, status.size.height,
                    samples_and_noise(status), status.seconds, format_rate(report.samples_per_second())));
    std::size_t width = 8;
    for (const WorkerStatus& worker : status.workers) width = std::max(width, worker.info.id.size() + 2);
    for (const WorkerStatus& worker : status.workers) {
        if (status.samples == 0) break;  // the checkpoint held them all
        const double share = static_cast<double>(worker.samples) / static_cast<double>(status.samples);
        say(fmt::format("  {:<{}}{:5.1f}%  {}{}{}", worker.info.id, width, 100 * share, worker.info.name,
                        worker.info.host.empty() ? "" : " on " + worker.info.host,
                        worker.compiling ? " (still compiling, for later renders)" : ""));
    }
}

struct Outcome {
    Report report;
    bool faultless = true;
    std::string names;       ///< What was made.
    std::string if_partial;  ///< What is left of it, if the render was cut short.
};

Outcome render_picture(Session& session, Scene scene, const Options& options, ProgressDisplay& progress) {
    if (!options.sequence.any() && camera_is_keyframed(scene)) {
        warn(fmt::format("the camera is keyframed, and this is its view at rest; --frames 0-{} plays it",
                         last_frame_of(scene, options.sequence)));
    }
    const Picture picture = session.render(std::move(scene), options, progress.listener());
    return {picture.report, picture.faultless, joined(options.outputs),
            picture.image.values.empty()
                ? "nothing was rendered"
                : fmt::format("the picture is partial, at {} spp", picture.report.status.spp)};
}

Outcome render_frames(Session& session, Scene scene, const Options& options, ProgressDisplay& progress) {
    const auto on_begin = [&](int frame, FrameRange all) {
        progress.set_heading(fmt::format("frame {} of {}-{}: ", frame, all.first, all.last));
    };
    const auto on_written = [&](const FrameReport& frame) {
        if (options.quiet) return;
        progress.clear();
        say(fmt::format("{}: {} spp in {:.2f} s", joined(frame.files), frame.spp, frame.seconds));
    };
    SequenceResult result =
        render_sequence(session, std::move(scene), options, {progress.listener(), on_begin, on_written});
    std::string done = fmt::format("{} frame{} written", result.written, result.written == 1 ? "" : "s");
    if (result.skipped > 0) done += fmt::format(", {} skipped", result.skipped);
    const std::string partial =
        result.partial_files.empty() ? "" : ", and part of one in " + joined(result.partial_files);
    return {std::move(result.report), result.faultless, done, done + partial + "; --resume does the rest"};
}

}  // namespace

Scene scene_for(Options& options) {
    const bool runs_blender = is_read_by_blender(options.scene);
    if (runs_blender)
        os::catch_stop_signals();  // so that it is ended, and its files removed, before this ends
    LoadedScene loaded = load_scene_for(options);
    use_defaults(options, loaded);
    use_look(options, loaded);
    for (const std::string& warning : loaded.warnings) warn(warning);
    fit_height(options, loaded);
    if (runs_blender) check_settings(options);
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
    Footprint(options).require();

    Scene scene = scene_for(options);
    if (!options.checkpoint.empty()) options.sources = sources_of(scene, options);
    Session& session = lasting_session(find_workers);
    ProgressDisplay progress(options);
    Outcome outcome = (numbers_its_frames(options) ? render_frames : render_picture)(
        session, std::move(scene), options, progress);
    progress.clear();

    // The pictures were written first: a hung driver may delay this.
    Report& report = outcome.report;
    session.shut_down(report);
    report.total_seconds = seconds_since_launch();
    progress.report_dropouts(report.status);
    const bool written = session.write_reports(report, options, progress.listener()) && outcome.faultless;

    if (report.status.state != RenderState::Complete) {
        const bool interrupted = os::stop_signal_exit_code() != 0;
        const char* cause = interrupted                                     ? "interrupted"
                            : report.status.state == RenderState::NoWorkers ? "no usable device is left"
                                                                            : "stopped";
        note(fmt::format("equilux: {}; {}", cause, outcome.if_partial));
        return interrupted && written ? os::stop_signal_exit_code() : 1;
    }
    if (written && !options.quiet)
        report.status.workers.empty() ? say(outcome.names) : print_summary(outcome.names, report);
    return written ? os::stop_signal_exit_code() : 1;
}

}  // namespace equilux
