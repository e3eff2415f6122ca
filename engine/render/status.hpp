#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/render/worker.hpp"

namespace equilux {

enum class WorkerState { Preparing, Ok, Off, Parked, Failed, Excluded };

/// The reason of a worker that failed for lack of the host's memory.
inline constexpr const char* out_of_memory = "out of memory";

struct WorkerStatus {
    WorkerInfo info;
    WorkerState state = WorkerState::Preparing;
    std::string reason;  ///< For any state but Ok.
    bool enabled = true;
    bool settled = false;    ///< It has acted on the latest job and settings, or never will.
    bool compiling = false;  ///< It is not ready, and will not be for some seconds.
    WorkerSettings settings;
    std::string refusal;  ///< Why the last settings asked for were not used.
    WorkerSetup setup;
    bool sweeping = false;
    std::vector<SweepPoint> sweep;

    double rate = 0;  ///< Samples per second while busy, lately.
    double asked_share = 0;
    std::uint64_t samples = 0;  ///< Those that reached this picture.
    double busy_seconds = 0;    ///< On this picture.
};

enum class RenderState {
    Running,
    Paused,
    Complete,
    NoWorkers,  ///< Every worker has failed, been excluded or been switched off.
};

struct RenderStatus {
    RenderState state = RenderState::Running;
    std::uint64_t epoch = 0;
    TileGrid size;
    std::uint32_t spp = 0;      ///< The fewest that any pixel has.
    std::uint64_t samples = 0;  ///< Merged since the picture was started or resumed.
    std::uint64_t samples_left = 0;
    std::uint32_t most_spp = 0;
    std::uint64_t capped_samples = 0, nan_samples = 0;  ///< In the whole picture, resumed samples too.
    /// The estimated RMS error of the displayed values, in the noisiest part and over the whole picture.
    std::optional<double> noise, mean_noise;
    bool overtime = false;  ///< It has run well past its time limit, to give every pixel a sample.
    std::string learning_failure;
    double seconds = 0;  ///< From the first lease to the last merge, without pauses.
    double share_efficiency = 1;
    std::vector<WorkerStatus> workers;  ///< A substitute is added at the end when it is first needed.
};

/// What the user should know about the picture, apart from its devices.
std::vector<std::string> picture_warnings(const RenderStatus& status);

/// Something that a worker spent time on, in seconds on the clock of Render::now().
struct Activity {
    enum class Kind { Prepare, Lease, Merge };

    Kind kind = Kind::Lease;
    WorkerId worker = 0;
    double start = 0, end = 0;
    std::uint64_t samples = 0;
    std::uint64_t counted_samples = 0;  ///< Fewer, if another worker was first or the picture was restarted.
};

}  // namespace equilux
