#include "app/cli/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <fmt/core.h>

#include "app/cli/process.hpp"

namespace equilux {

std::string format_duration(double seconds) {
    const auto whole = std::llround(seconds);
    if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
    return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string format_rate(double samples_per_second) {
    if (samples_per_second >= 1e9) return fmt::format("{:.2f} G samples/s", samples_per_second / 1e9);
    if (samples_per_second >= 1e6) return fmt::format("{:.1f} M samples/s", samples_per_second / 1e6);
    return fmt::format("{:.1f} k samples/s", samples_per_second / 1e3);
}

Progress::Progress(const Job& job, bool quiet)
    : time_limit_(job.seconds), quiet_(quiet), on_terminal_(::isatty(STDERR_FILENO) != 0) {}

void Progress::update(const RenderStatus& status) {
    report_dropouts(status);
    if (quiet_ || (!on_terminal_ && seconds_since_launch() < next_line_)) return;
    next_line_ = seconds_since_launch() + std::clamp(seconds_since_launch() / 4, 2.0, 60.0);

    double done = 0;
    std::string text = "compiling and checking the kernels";
    if (status.samples > 0 && status.seconds > 0) {
        const double rate = static_cast<double>(status.samples) / status.seconds;
        const double left =
            std::clamp(time_limit_ - status.seconds, 0.0, static_cast<double>(status.samples_left) / rate);
        done = status.seconds / (status.seconds + left);
        text = fmt::format("{:3.0f}%  {} spp  {}  {} left", 100 * done, status.spp, format_rate(rate),
                           format_duration(left));
    }
    if (!on_terminal_) {
        note(text);
        return;
    }
    constexpr int width = 24;
    const std::string filled(static_cast<std::size_t>(done * width), '#');
    std::fputs(fmt::format("\r[{:-<{}}] {}\x1b[K", filled, width, text).c_str(), stderr);
    bar_shown_ = true;
}

void Progress::clear() {
    if (bar_shown_) std::fputs("\r\x1b[K", stderr);
    bar_shown_ = false;
}

void Progress::report_dropouts(const RenderStatus& status) {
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
