#pragma once

#include <string>
#include <utility>
#include <vector>

#include "app/common/options.hpp"
#include "engine/outputs/listener.hpp"

namespace equilux {

/// Such as "256 spp", or "32 to 4096 spp, noise 0.012".
std::string samples_and_noise(const RenderStatus& status);

/// Progress on standard error: a bar on a terminal, and a line every few seconds elsewhere. A device that
/// drops out is reported even when quiet.
class ProgressDisplay {
public:
    explicit ProgressDisplay(const Options& options);
    ProgressDisplay(const ProgressDisplay&) = delete;
    ProgressDisplay& operator=(const ProgressDisplay&) = delete;
    ~ProgressDisplay() { clear(); }

    /// Shows progress and messages here, and ends the render at a signal. It must not outlive this object.
    Listener listener();
    void report_dropouts(const RenderStatus& status);
    void clear();
    /// Goes in front of the progress from now on.
    void set_heading(std::string heading) { heading_ = std::move(heading); }

private:
    void update(const RenderStatus& status);
    void show(MessageKind kind, const std::string& text);

    double time_limit_;
    double noise_level_;
    std::string heading_;
    bool quiet_;
    bool on_terminal_;
    bool bar_shown_ = false;
    double next_line_ = 2;
    std::vector<WorkerState> known_states_;
};

}  // namespace equilux
