#pragma once

#include <functional>

#include "engine/render/render.hpp"

namespace equilux {

struct BatchOptions {
    /// Starts only when every worker is ready, as a manual ratio, an override or a measurement needs.
    bool wait_for_all = false;
    /// A CPU is often ready a moment before a GPU fifty times as fast, so it waits this long for the first
    /// GPU.
    double gpu_grace_seconds = 3;
    /// Called about ten times a second; returning false stops the render.
    std::function<bool(const RenderStatus&)> on_progress;
    /// The picture to continue, if any.
    std::shared_ptr<Film> film;
};

/// Renders until the job is complete, no worker is left, or on_progress says stop; the render is left paused.
/// Throws SettingRefused, before any sample is taken, if a worker refuses its settings.
RenderStatus run_batch(Render& render, const Job& job, const BatchOptions& options = {});

}  // namespace equilux
