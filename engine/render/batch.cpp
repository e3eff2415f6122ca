#include "engine/render/batch.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace equilux {

namespace {

// A CPU is often ready a moment before a GPU fifty times as fast, and would start the clock for nothing.
constexpr double gpu_grace_seconds = 3;

bool may_begin(const RenderStatus& status, bool wait_for_all, double waited) {
    return std::ranges::none_of(status.workers, [&](const WorkerStatus& worker) {
        const bool awaited =
            wait_for_all || (worker.info.type == DeviceType::Gpu && waited < gpu_grace_seconds);
        return awaited && worker.enabled && !worker.settled;
    });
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
        if (status.state == RenderState::Paused &&
            may_begin(status, options.wait_for_all, render.now() - start)) {
            render.set_paused(false);
        }
        render.wait(0.1);
    }
}

}  // namespace equilux
