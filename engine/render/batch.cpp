#include "engine/render/batch.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace equilux {

namespace {

/// A GPU that is compiling is awaited only under a time limit, which the CPU would otherwise use up alone.
bool may_begin(const RenderStatus& status, const Job& job, const BatchOptions& options, double waited) {
    const auto is_unready = [](const WorkerStatus& worker) { return worker.enabled && !worker.settled; };
    if (options.wait_for_all) return std::ranges::none_of(status.workers, is_unready);
    bool awaits_gpu = false;
    for (const WorkerStatus& worker : status.workers) {
        if (worker.info.type != DeviceType::Gpu) continue;
        if (worker.settled && worker.state == WorkerState::Ok) return true;
        awaits_gpu |= is_unready(worker) && (!worker.compiling || std::isfinite(job.seconds));
    }
    return !awaits_gpu || waited >= options.gpu_grace_seconds;
}

}  // namespace

RenderStatus run_batch(Render& render, const Job& job, const BatchOptions& options) {
    render.set_paused(true);
    render.start(job, options.film);
    const double start = render.now();
    for (;;) {
        RenderStatus status = render.status();
        for (const WorkerStatus& worker : status.workers) {
            if (!worker.refusal.empty())
                throw SettingRefused(fmt::format("{}: {}", worker.info.id, worker.refusal));
        }
        const bool over = status.state == RenderState::Complete || status.state == RenderState::NoWorkers;
        if (over || (options.on_progress && !options.on_progress(status))) {
            render.set_paused(true);
            return status;
        }
        if (status.state == RenderState::Paused && may_begin(status, job, options, render.now() - start)) {
            render.set_paused(false);
        }
        render.wait(0.1);
    }
}

}  // namespace equilux
