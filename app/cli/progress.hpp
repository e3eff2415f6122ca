#pragma once

#include <string>
#include <vector>

#include "engine/render/status.hpp"

namespace equilux {

/// Such as "2:05".
std::string format_duration(double seconds);
/// Such as "4.9 G samples/s".
std::string format_rate(double samples_per_second);

/// Progress on standard error: a bar on a terminal, and a line every few seconds elsewhere. A device that
/// drops out is reported even when quiet.
class Progress {
public:
    Progress(const Job& job, bool quiet);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { clear(); }

    void update(const RenderStatus& status);
    void clear();

private:
    void report_dropouts(const RenderStatus& status);

    double time_limit_;
    bool quiet_;
    bool on_terminal_;
    bool bar_shown_ = false;
    double next_line_ = 2;
    std::vector<WorkerState> known_states_;
};

}  // namespace equilux
