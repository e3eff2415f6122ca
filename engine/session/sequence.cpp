#include "engine/session/sequence.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "engine/base/background.hpp"
#include "engine/base/files.hpp"
#include "engine/options/frames.hpp"
#include "engine/options/scene_options.hpp"
#include "engine/outputs/output_files.hpp"
#include "engine/outputs/projection.hpp"
#include "engine/outputs/written_frames.hpp"

namespace equilux {

namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t finishing_limit = 4;
constexpr std::uint64_t films_besides_finishing =
    3;  // one is planned, one traced, and the devices hold the last

std::vector<fs::path> partial_names(std::vector<fs::path> files) {
    for (fs::path& file : files) file.replace_extension(".partial" + file.extension().string());
    return files;
}

void add_to_totals(Report& totals, const Report& frame) {
    const RenderStatus before = std::exchange(totals.status, frame.status);
    RenderStatus& status = totals.status;
    totals.resumed_samples += frame.resumed_samples;
    if (before.workers.empty()) return;
    status.spp = std::min(status.spp, before.spp);
    status.most_spp = std::max(status.most_spp, before.most_spp);
    status.noise = std::max(status.noise, before.noise);
    status.mean_noise = std::max(status.mean_noise, before.mean_noise);
    status.samples += before.samples;
    status.capped_samples += before.capped_samples;
    status.nan_samples += before.nan_samples;
    status.seconds += before.seconds;
    for (std::size_t i = 0; i < before.workers.size(); ++i) {
        status.workers[i].samples += before.workers[i].samples;
        status.workers[i].busy_seconds += before.workers[i].busy_seconds;
    }
}

struct Planned {
    int frame = 0;
    std::vector<fs::path> outputs;  ///< The task's own are the partial ones.
    Session::Task task;
};

/// What was found on the way to the next frame that is still to be done.
struct Search {
    std::vector<FrameReport> skipped;
    std::vector<int> unstamped;     ///< Among those.
    bool replaces_another = false;  ///< The planned frame's files hold some other picture.
    bool is_interrupted = false;
    std::optional<Planned> planned;
};

struct Finished {
    FrameReport frame;
    Report report;
    bool faultless = true;
    std::vector<std::pair<MessageKind, std::string>> messages;
};

Finished finish_frame(Planned planned, bool keeps_checkpoint) {
    Finished finished;
    RenderSettings& settings = planned.task.settings;
    const bool complete = planned.task.report.status.state == RenderState::Complete;
    std::vector<fs::path> scaffolding = settings.outputs;
    if (!keeps_checkpoint && !settings.checkpoint.empty()) scaffolding.push_back(settings.checkpoint);
    if (complete) settings.outputs = planned.outputs;
    const std::vector<fs::path> files = settings.outputs;

    const auto keep = [&](MessageKind kind, const std::string& text) {
        finished.messages.emplace_back(kind, text);
    };
    const Picture picture = Session::finish(std::move(planned.task), {.on_message = keep});
    finished.report = picture.report;
    finished.faultless = picture.faultless;
    finished.frame = {.frame = planned.frame,
                      .spp = picture.report.status.spp,
                      .seconds = picture.report.status.seconds,
                      .camera = picture.report.camera.value_or(CameraMatrices{})};
    if (!picture.image.values.empty()) finished.frame.files = files;
    if (complete && picture.faultless) {
        std::error_code absent;
        for (const fs::path& file : scaffolding) fs::remove(file, absent);
    }
    return finished;
}

class Sequence {
public:
    Sequence(Session& session, Scene scene, const RenderSettings& settings, const SequenceListener& listener)
        : session_(session), frames_(std::move(scene), settings), settings_(settings), listener_(listener) {
        result_.report.status = {.state = RenderState::Complete, .size = settings.picture_size()};
    }

    SequenceResult run() {
        pass_on_warnings();
        Listener tracing = listener_.render;
        tracing.on_progress = [&](const RenderStatus& status) {
            while (!finishing_.empty() && is_ready(finishing_.front())) receive();
            return listener_.render.on_progress(status) && result_.faultless;
        };
        const bool keeps_checkpoints = numbered(settings_.checkpoint, 0) != settings_.checkpoint;
        std::optional<std::uint64_t> overlap;
        bool is_interrupted = false;
        for (std::future<Search> next = search_from(frames_.range().first, false); next.valid();) {
            Search search = next.get();
            pass_on_warnings();
            is_interrupted = search.is_interrupted;
            report(search);
            if (!search.planned) break;
            Planned planned = std::move(*search.planned);
            if (!overlap) overlap = overlap_for(planned.task);
            next = search_from(planned.frame + 1, *overlap > 0);
            listener_.on_begin(planned.frame, frames_.range());
            session_.trace(planned.task, tracing);
            if (planned.task.report.status.state != RenderState::Complete) {
                is_over_ = true;
                next = {};
            }
            finishing_.push_back(
                std::async(std::launch::async, finish_frame, std::move(planned), keeps_checkpoints));
            while (finishing_.size() > *overlap) receive();
        }
        while (!finishing_.empty()) receive();
        if (is_interrupted) result_.report.status.state = RenderState::Paused;
        std::ranges::sort(result_.report.frames, {}, &FrameReport::frame);
        return std::move(result_);
    }

private:
    /// How many frames may be being finished while another is traced.
    static std::uint64_t overlap_for(const Session::Task& task) {
        const std::uint64_t room = task.footprint().pictures_that_fit();
        return std::min(finishing_limit, room - std::min(room, films_besides_finishing));
    }

    std::future<Search> search_from(int first, bool ahead) {
        return std::async(ahead ? std::launch::async : std::launch::deferred, &Sequence::search, this, first);
    }

    /// Only while no search is under way.
    void pass_on_warnings() {
        for (; frame_warnings_ < frames_.warnings().size(); ++frame_warnings_)
            listener_.render.on_message(MessageKind::Warning, frames_.warnings()[frame_warnings_]);
    }

    Search search(int first) try {
        Search found;
        for (int frame = first; frame <= frames_.range().last && !found.planned && !is_over_; ++frame) {
            auto [scene, settings] = session_.frame(frames_, frame);
            const WrittenFrame written =
                settings_.resume ? check_written_frame(scene, settings) : WrittenFrame::Missing;
            if (written == WrittenFrame::Unstamped) found.unstamped.push_back(frame);
            if (written == WrittenFrame::Same || written == WrittenFrame::Unstamped) {
                found.skipped.push_back({.frame = frame,
                                         .files = settings.outputs,
                                         .skipped = true,
                                         .camera = matrices_of(scene.camera, settings)});
            } else {
                found.replaces_another = written == WrittenFrame::Different;
                found.planned = plan(frame, scene, std::move(settings));
            }
        }
        return found;
    } catch (const Interrupted&) {
        return {.is_interrupted = true};
    }

    void report(const Search& search) {
        result_.skipped += static_cast<int>(search.skipped.size());
        if (!settings_.report.empty())
            std::ranges::copy(search.skipped, std::back_inserter(result_.report.frames));
        if (!search.unstamped.empty()) warn_of_unstamped(search.unstamped);
        if (!search.replaces_another || std::exchange(has_replaced_, true)) return;
        listener_.render.on_message(
            MessageKind::Warning,
            fmt::format(
                "frame {} was made from another scene or with other settings, so it is rendered again, as is "
                "any other such frame",
                search.planned->frame));
    }

    void warn_of_unstamped(const std::vector<int>& frames) const {
        const std::string which =
            frames.size() == 1
                ? fmt::format("frame {} has no record of its", frames.front())
                : fmt::format("frames {} to {} have no record of their", frames.front(), frames.back());
        listener_.render.on_message(
            MessageKind::Warning,
            which +
                " scene and settings, as release 0.2 wrote none. Such files are kept, since their size "
                "and all else that they tell agree; remove any that are drafts");
    }

    Planned plan(int frame, const Scene& scene, RenderSettings settings) {
        require_sources_kept(settings, scene);
        for (const fs::path& file : files_to_write(settings)) require_writable(file);
        std::vector<fs::path> outputs = std::exchange(settings.outputs, partial_names(settings.outputs));
        return {frame, std::move(outputs), session_.plan(scene, settings)};
    }

    void receive() {
        const Finished finished = finishing_.front().get();
        finishing_.pop_front();
        for (const auto& [kind, text] : finished.messages) {
            if (kind == MessageKind::Warning && !warnings_given_.insert(text).second) continue;
            listener_.render.on_message(kind, fmt::format("frame {}: {}", finished.frame.frame, text));
        }
        add_to_totals(result_.report, finished.report);
        if (frames_.range().first == frames_.range().last) result_.report.camera = finished.report.camera;
        result_.faultless &= finished.faultless;
        if (finished.report.status.state != RenderState::Complete) {
            result_.partial_files = finished.frame.files;
        } else if (finished.faultless) {
            ++result_.written;
            if (!settings_.report.empty()) result_.report.frames.push_back(finished.frame);
            listener_.on_written(finished.frame);
        }
    }

    Session& session_;
    Frames frames_;
    const RenderSettings& settings_;
    const SequenceListener& listener_;
    SequenceResult result_;
    std::set<std::string> warnings_given_;
    std::size_t frame_warnings_ = 0;
    bool has_replaced_ = false;
    std::atomic<bool> is_over_ = false;  // a search through thousands of frames must not hold up Ctrl-C
    std::deque<std::future<Finished>> finishing_;  // if anything throws, these still finish
};

}  // namespace

SequenceResult render_sequence(Session& session, Scene scene, const RenderSettings& settings,
                               const SequenceListener& listener) {
    return Sequence(session, std::move(scene), settings, listener).run();
}

}  // namespace equilux
