#include "engine/diagnostics/bench.hpp"

#include <algorithm>

#include "engine/options/overrides.hpp"
#include "engine/render/batch.hpp"

namespace equilux {

namespace {

constexpr double default_seconds = 3;

class Bench {
public:
    Bench(Render& render, Job job, const RenderSettings& settings, const Listener& listener)
        : render_(render),
          job_(std::move(job)),
          listener_(listener),
          workers_(workers_of(render)),
          overrides_(resolve_overrides(settings, workers_)) {}

    BenchResults run(const BenchChoice& choice) {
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
            if (choice.sweep)
                results.sweeps.push_back(choice.work_groups.empty() ? sweep(worker)
                                                                    : sweep(worker, choice.work_groups));
            if (choice.scaling) results.scalings.push_back(scaling(worker));
        }
        return results;
    }

private:
    void announce(const std::string& step) const { listener_.on_message(MessageKind::Detail, step); }

    /// Compiles, and tunes as for a long render, so that no measurement pays for either.
    void warm_up() {
        announce("compiling, checking and tuning");
        Job endless = job_;
        endless.spp = Job{}.spp;
        endless.seconds = Job{}.seconds;
        const auto until_running = [&](const RenderStatus& status) {
            listener_.on_progress(status);
            return status.samples == 0;
        };
        listener_.on_progress(
            run_batch(render_, endless, {.wait_for_all = true, .on_progress = until_running}));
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
        const double start = render_.now();
        RenderStatus status = run_batch(render_, job, {.wait_for_all = true});
        return {std::move(status), render_.now() - start};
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

    DeviceSweep sweep(WorkerId worker, const std::vector<int>& sizes) {
        Job job = job_;
        job.seconds = std::min(job.seconds, 1.0);
        DeviceSweep sweep{workers_[worker].id, render_.status().workers[worker].setup.work_group};
        for (const int size : sizes) {
            render_.set_settings(worker, {size, overrides_.settings[worker].compute_units});
            try {
                sweep.points.push_back({size, alone(worker, job).samples_per_second()});
            } catch (const SettingRefused& refusal) {
                sweep.points.push_back({size, 0, refusal.what()});
            }
        }
        render_.set_settings(worker, overrides_.settings[worker]);
        return sweep;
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
                listener_.on_message(MessageKind::Warning, refusal.what());
                break;
            }
        }
        render_.set_settings(worker, overrides_.settings[worker]);
        return scaling;
    }

    Render& render_;
    Job job_;
    const Listener& listener_;
    std::vector<WorkerInfo> workers_;
    Overrides overrides_;
};

}  // namespace

BenchResults run_bench(Session& session, const Scene& scene, RenderSettings settings,
                       const BenchChoice& choice, const Listener& listener) {
    if (!settings.spp && !settings.seconds) settings.seconds = default_seconds;
    if (!settings.devices.kernels) settings.devices.kernels = KernelChoice::Specialised;
    if (settings.noise) throw InputError("bench compares rates on even samples, so it takes no --noise");
    Job job = session.plan(scene, settings).job;
    job.adaptation = {};
    return Bench(session.devices(settings), std::move(job), settings, listener).run(choice);
}

}  // namespace equilux
