#include "app/cli/progress.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <fmt/core.h>

#include "app/common/process.hpp"
#include "app/common/units.hpp"
#include "engine/system/process.hpp"

namespace equilux {

std::string samples_and_noise(const RenderStatus& status) {
    if (!status.noise) return fmt::format("{} spp", status.spp);
    const std::string most = status.most_spp > status.spp ? fmt::format(" to {}", status.most_spp) : "";
    return fmt::format("{}{} spp, noise {:.2g}", status.spp, most, *status.noise);
}

ProgressDisplay::ProgressDisplay(const Options& options)
    : time_limit_(options.seconds.value_or(Job{}.seconds)),
      noise_level_(options.noise.value_or(0)),
      quiet_(options.quiet),
      on_terminal_(os::standard_error_is_terminal()) {}

Listener ProgressDisplay::listener() {
    const auto on_progress = [this](const RenderStatus& status) {
        // Again and again, because LLVM installs handlers of its own when a runtime first compiles.
        os::catch_stop_signals();
        update(status);
        return os::stop_signal_exit_code() == 0;
    };
    return {on_progress, [this](MessageKind kind, const std::string& text) { show(kind, text); }};
}

void ProgressDisplay::show(MessageKind kind, const std::string& text) {
    clear();
    if (kind == MessageKind::Warning) {
        warn(text);
    } else if (kind != MessageKind::Detail) {
        note("equilux: " + text);
    } else if (!quiet_) {
        note(text);
    }
}

void ProgressDisplay::update(const RenderStatus& status) {
    report_dropouts(status);
    if (quiet_ || (!on_terminal_ && seconds_since_launch() < next_line_)) return;
    next_line_ = seconds_since_launch() + std::clamp(seconds_since_launch() / 4, 2.0, 60.0);

    double done = 0;
    const bool compiling =
        std::ranges::count(status.workers, WorkerState::Preparing, &WorkerStatus::state) > 0;
    std::string text = compiling || heading_.empty() ? "compiling and checking the kernels" : "  0%";
    if (status.samples > 0 && status.seconds > 0) {
        const double rate = static_cast<double>(status.samples) / status.seconds;
        double needed = static_cast<double>(status.samples_left) / rate;
        // With a noise level, only the next doubling has been decided on.
        if (noise_level_ > 0 && status.mean_noise)
            needed = std::max(needed, status.seconds * (std::pow(*status.mean_noise / noise_level_, 2) - 1));
        const double left = std::clamp(time_limit_ - status.seconds, 0.0, needed);
        done = status.seconds / (status.seconds + left);
        text = fmt::format("{:3.0f}%  {}  {}  {} left", 100 * done, samples_and_noise(status),
                           format_rate(rate), format_duration(left));
    }
    if (status.overtime) text = "past the time limit, until every pixel has a sample";
    text = heading_ + text;
    if (!on_terminal_) {
        note(text);
        return;
    }
    constexpr int width = 24;
    const std::string filled(static_cast<std::size_t>(done * width), '#');
    std::fputs(fmt::format("\r[{:-<{}}] {}\x1b[K", filled, width, text).c_str(), stderr);
    bar_shown_ = true;
}

void ProgressDisplay::clear() {
    if (bar_shown_) std::fputs("\r\x1b[K", stderr);
    bar_shown_ = false;
}

void ProgressDisplay::report_dropouts(const RenderStatus& status) {
    known_states_.resize(status.workers.size());
    for (std::size_t i = 0; i < status.workers.size(); ++i) {
        const WorkerStatus& worker = status.workers[i];
        const char* event = worker.state == WorkerState::Failed     ? "failed"
                            : worker.state == WorkerState::Excluded ? "is excluded"
                            : worker.state == WorkerState::Parked   ? "is parked"
                                                                    : nullptr;
        if (event == nullptr || worker.state == known_states_[i]) continue;
        known_states_[i] = worker.state;
        clear();
        warn(fmt::format("{} ({}) {}: {}", worker.info.id, worker.info.name, event, worker.reason));
    }
}

}  // namespace equilux
