#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "engine/render/render.hpp"

namespace equilux::test {

/// How a fake worker behaves. A test may change it at any time.
struct Knobs {
    std::atomic<bool> stuck_in_prepare, stuck_in_collect;
    std::atomic<bool> fails, unfit;      ///< In its next call.
    std::atomic<bool> reports_progress;  ///< While it is stuck.
    std::atomic<bool> compiles;          ///< Likewise, it says that it is waiting for a compiler.
    std::atomic<bool> returns_too_few;
    std::atomic<int> work_group_limit = 256;

    std::atomic<bool> is_stuck;
    std::atomic<bool> misused;  ///< It was called in an order that Worker forbids.
};

/// A Render of fake workers, whose sums say which samples of which job they stand for.
class Rig {
public:
    explicit Rig(std::size_t workers, const RenderOptions& options = {});
    explicit Rig(const std::vector<WorkerInfo>& workers, const RenderOptions& options = {});
    Rig(const Rig&) = delete;
    Rig& operator=(const Rig&) = delete;
    /// Frees the workers that are stuck, and checks that none was misused.
    ~Rig();

    static Job job(std::uint32_t spp = spp_limit, std::uint64_t seed = 0) {
        return {{}, {96, 40}, seed, spp};
    }

    WorkerStatus worker(WorkerId id) const { return render.status().workers[id]; }
    /// Fails the test if that never comes true.
    void until(const std::function<bool()>& condition) const;
    void until(RenderState state) const;
    void until(WorkerId id, WorkerState state) const;
    void until_it_adds_samples(WorkerId id) const;
    /// Pauses, and waits for the leases that are out.
    void drain();

    /// Whether each tile's sums are those of the samples that it lists, each taken once.
    bool film_is_sound(std::uint64_t seed = 0) const;
    /// Gives an endless render an end, and checks that every tile then has every sample.
    void finish(std::uint64_t seed = 0);

private:
    std::shared_ptr<std::vector<Knobs>> shared_knobs_;  // a hung worker outlives the rig

public:
    std::vector<Knobs>& knobs;
    Render render;
};

}  // namespace equilux::test
