#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.hpp"
#include "engine/film/noise.hpp"
#include "engine/pack/packed_scene.hpp"
#include "engine/render/learner.hpp"
#include "engine/schedule/scheduler.hpp"

namespace equilux {

/// What is done about noise. By default nothing: it is not measured, and every pixel advances alike.
struct Adaptation {
    bool measures = false;  ///< Implied by the next two.
    bool by_need = false;   ///< Noisy tiles go first, which shows only if the render stops short of its spp.
    double noise = 0;       ///< Above 0, a tile stops when the RMS error of its displayed values is this low.
    NoiseScale display{.brightness = 1};
};

/// Where a picture lies in a larger one, in pixels from the bottom left.
struct Crop {
    TileGrid whole{0, 0};  ///< Empty if there is no larger one.
    int left = 0, bottom = 0;
};

/// The smallest device has room for one map of this many.
inline constexpr std::uint32_t most_photons_in_a_map = 1 << 20;

/// How many light paths a learned table asks for.
struct PhotonSupply {
    std::uint32_t in_each_map = 0;
    std::uint32_t period = 1;  ///< One sample index in this many has a map.

    std::uint32_t per_sample() const { return in_each_map / period; }
};

/// One picture to render.
struct Job {
    PackedScene scene;
    TileGrid size;
    std::uint64_t seed = 0;
    std::uint32_t spp = spp_limit;
    double seconds = std::numeric_limits<double>::infinity();  ///< From the first lease.
    std::shared_ptr<const Learner> learner;                    ///< Null for none. Workers never call it.
    std::shared_ptr<const LearnedTable>
        first_table;     ///< The learner's, set by Render::start() for the workers.
    bool exact = false;  ///< Every device gives the same bytes, more slowly.
    bool learns = true;  ///< If not, the first table serves throughout, as suits a preview.
    Adaptation adaptation;
    Crop crop;
    bool is_final = false;  ///< Its film will never be taken further.

    /// What the camera's view is divided into.
    TileGrid whole_size() const { return crop.whole.width > 0 ? crop.whole : size; }
    kernel::KernelData kernel_data() const {
        return scene.kernel_data_for(whole_size().width, whole_size().height);
    }
    PhotonSupply photons_under(const LearnedTable* table) const;
};

enum class DeviceType { Gpu, Cpu };

struct WorkerInfo {
    std::string id;
    std::string name;
    DeviceType type = DeviceType::Cpu;
    int compute_units = 0;
    std::string host;  ///< Only in a cluster, where the id starts with the rank, as in rank1.gpu0.
    /// For a substitute, the id of the worker whose place it takes. It is kept in reserve until every worker
    /// of its host that has a substitute is lost, since one kind of device alone gives the same bytes however
    /// it is split.
    std::string replaces;
};

/// The user's overrides; 0 leaves the choice to the worker.
struct WorkerSettings {
    int work_group = 0;
    int compute_units = 0;

    friend bool operator==(const WorkerSettings&, const WorkerSettings&) = default;
};

/// What a worker settled on.
struct WorkerSetup {
    WorkerTraits traits;
    int work_group = 0;
    int work_group_limit = 0;
    int compute_units = 0;
    bool is_general = false;  ///< Its kernels are not specialised on the scene.
};

struct LeaseResult {
    std::span<const std::uint64_t> sums;      ///< For each span in turn, as Film::merge takes them.
    std::span<const SpanCounts> counts;       ///< For each span; may be empty if all are zero.
    std::span<const std::uint64_t> counters;  ///< As many as the table says, if the lease trains.
    std::string_view packed_counters;         ///< Or the same, as pack_counters() gives them.
    double transit_seconds = 0;               ///< How long it spent in a network.
    bool wants_preparing = false;             ///< It would be faster after another prepare().
};

/// For a pass over a lease's sums. One thread would keep a GPU waiting in the first, shallow rounds of a
/// large picture.
inline std::size_t threads_for_sums(std::size_t count) {
    return std::min<std::size_t>(count >> 18, 4);
}

struct SweepPoint {
    int work_group = 0;
    double samples_per_second = 0;
    std::string refusal;  ///< Why this size cannot run, if it cannot.
};

/// A setting cannot be used. The worker is unharmed.
class SettingRefused : public InputError {
public:
    using InputError::InputError;
};

/// The worker must not be used: it computes wrongly, or cannot hold the scene.
class WorkerUnfit : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What a worker tells its render from within a long call.
struct WorkerEvents {
    /// The device has finished part of the work. A worker is given up as hung only after a long time without
    /// this.
    std::function<void()> on_progress = [] {};
    /// It is waiting for a compiler. This throws once the render is over, and the worker should let that
    /// pass.
    std::function<void()> on_compiling = [] {};
};

/// Something that renders leases. One thread makes all the calls, and any may block or throw.
class Worker {
public:
    /// How many leases may be submitted and not yet collected, so that merging overlaps the next launch.
    static constexpr std::size_t leases_in_flight = 2;

    virtual ~Worker() = default;

    virtual WorkerInfo info() const = 0;

    /// Gets ready for a job, doing only what has changed. No lease is in flight.
    virtual WorkerSetup prepare(const Job& job, const WorkerSettings& settings) = 0;
    /// Starts a lease and returns at once.
    virtual void submit(const Lease& lease) = 0;
    /// Waits for the oldest lease. The result is valid until the next call of this worker.
    virtual LeaseResult collect() = 0;

    /// Times the prepared job at many work-group sizes. No lease is in flight.
    virtual std::vector<SweepPoint> sweep() { return {}; }

    WorkerEvents events;  ///< Set before the first call.
};

}  // namespace equilux
