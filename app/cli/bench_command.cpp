#include <algorithm>

#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/json.hpp"
#include "app/cli/overrides.hpp"
#include "app/cli/process.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/setup.hpp"
#include "engine/base/files.hpp"
#include "engine/opencl/runtime/opencl_worker.hpp"
#include "engine/render/batch.hpp"

namespace equilux {

namespace {

constexpr double default_seconds = 3;
constexpr double shutdown_seconds = 2;

class Bench {
public:
    Bench(const Options& options, Job job, const std::vector<Device>& devices)
        : options_(options),
          job_(std::move(job)),
          workers_(require_workers(devices)),
          overrides_(resolve_overrides(options, workers_)),
          render_(make_workers(devices), {.timeline_length = options.trace.empty() ? 0 : trace_length}) {}

    BenchResults run() {
        overrides_.apply_to(render_);
        warm_up();
        BenchResults results;
        double summed_rates = 0;
        for (WorkerId worker = 0; worker < workers_.size(); ++worker) {
            results.solo.push_back(alone(worker, job_));
            summed_rates += results.solo.back().samples_per_second();
        }
        if (summed_rates == 0) throw std::runtime_error("no usable device");
        results.together = workers_.size() == 1 ? results.solo.front() : together();
        if (results.together.status.samples == 0) throw std::runtime_error("no usable device is left");
        results.efficiency = results.together.samples_per_second() / summed_rates;
        for (WorkerId worker = 0; worker < workers_.size(); ++worker) {
            if (results.solo[worker].status.samples == 0) continue;
            if (options_.sweep) results.sweeps.push_back(sweep(worker));
            if (options_.scaling) results.scalings.push_back(scaling(worker));
        }
        render_.shut_down(shutdown_seconds);
        return results;
    }

    std::string trace() const { return trace_json(render_.status(), render_.timeline()); }

private:
    void announce(const std::string& step) const {
        if (!options_.quiet) note(step);
    }

    /// Compiles, and tunes as for a long render, so that no measurement pays for either.
    void warm_up() {
        announce("compiling, checking and tuning");
        const Job endless{job_.scene, job_.size, job_.seed};
        Progress dropouts(endless, true);
        const auto until_running = [&](const RenderStatus& status) {
            dropouts.update(status);
            return status.samples == 0;
        };
        dropouts.update(run_batch(render_, endless, {.wait_for_all = true, .on_progress = until_running}));
    }

    void use_only(std::optional<WorkerId> only) {
        const RenderStatus status = render_.status();
        for (WorkerId worker = 0; worker < workers_.size(); ++worker) {
            const WorkerState state = status.workers[worker].state;
            const bool sound = state != WorkerState::Failed && state != WorkerState::Excluded;
            render_.set_enabled(worker, sound && only.value_or(worker) == worker);
        }
    }

    Report timed(const Job& job) {
        const double start = seconds_since_launch();
        RenderStatus status = run_batch(render_, job, {.wait_for_all = true});
        return {std::move(status), seconds_since_launch() - start};
    }

    Report alone(WorkerId worker, const Job& job) {
        announce(workers_[worker].id + " alone");
        use_only(worker);
        Report report = timed(job);
        report.status.workers = {report.status.workers[worker]};
        return report;
    }

    Report together() {
        announce("all together");
        use_only(std::nullopt);
        return timed(job_);
    }

    DeviceSweep sweep(WorkerId worker) {
        announce(workers_[worker].id + " at each work-group size");
        use_only(worker);
        render_.sweep(worker);
        while (render_.status().workers[worker].sweeping) render_.wait(0.1);
        const WorkerStatus status = render_.status().workers[worker];
        return {status.info.id, status.setup.work_group, status.sweep};
    }

    DeviceScaling scaling(WorkerId worker) {
        Job job = job_;
        job.seconds = std::min(job.seconds, 1.0);
        DeviceScaling scaling{workers_[worker].id};
        const int all = workers_[worker].compute_units;
        for (int units = 1; units < 2 * all; units *= 2) {
            render_.set_settings(worker, {overrides_.settings[worker].work_group, std::min(units, all)});
            try {
                scaling.points.push_back({std::min(units, all), alone(worker, job).samples_per_second()});
            } catch (const SettingRefused& refusal) {
                warn(refusal.what());
                break;
            }
        }
        render_.set_settings(worker, overrides_.settings[worker]);
        return scaling;
    }

    const Options& options_;
    Job job_;
    std::vector<WorkerInfo> workers_;
    Overrides overrides_;
    Render render_;
};

void print_tables(const BenchResults& results) {
    const RenderStatus& together = results.together.status;
    fmt::print("{:<10}{:>20}{:>12}{:>8}  {}\n", "device", "alone", "work-group", "share", "name");
    for (std::size_t i = 0; i < results.solo.size(); ++i) {
        const WorkerStatus& worker = together.workers[i];
        say(fmt::format("{:<10}{:>20}{:>12}{:>7.1f}%  {}{}", worker.info.id,
                        format_rate(results.solo[i].samples_per_second()), worker.setup.work_group,
                        100.0 * static_cast<double>(worker.samples) / static_cast<double>(together.samples),
                        worker.info.name, worker.reason.empty() ? "" : " (" + worker.reason + ")"));
    }
    fmt::print("{:<10}{:>20}  efficiency {:.1f}%\n", "together",
               format_rate(results.together.samples_per_second()), 100 * results.efficiency);
    for (const DeviceSweep& sweep : results.sweeps) {
        fmt::print("\n{} by work-group size\n", sweep.id);
        for (const SweepPoint& point : sweep.points) {
            say(fmt::format("{:>10}  {:>18}{}", point.work_group,
                            point.refusal.empty() ? format_rate(point.samples_per_second) : point.refusal,
                            point.work_group == sweep.tuned_work_group ? "  in use" : ""));
        }
    }
    for (const DeviceScaling& scaling : results.scalings) {
        fmt::print("\n{} by compute units\n", scaling.id);
        for (const auto& [units, rate] : scaling.points) {
            fmt::print("{:>10}{:>20}  speed-up {:.2f}\n", units, format_rate(rate),
                       rate / scaling.points.front().samples_per_second);
        }
    }
}

}  // namespace

int bench_command(const Options& options) {
    require_memory_for(options.size);
    const Scene scene = scene_for(options);
    if (!options.trace.empty()) require_writable(options.trace);
    Job job = job_for(options, scene, spp_limit);
    if (!options.spp && !options.seconds) job.seconds = default_seconds;
    Bench bench(options, std::move(job), find_devices(options.devices));
    const BenchResults results = bench.run();
    if (options.json) {
        fmt::print("{}", bench_json(results));
    } else {
        print_tables(results);
    }
    if (!options.trace.empty()) write_file(options.trace, bench.trace());
    return 0;
}

}  // namespace equilux
