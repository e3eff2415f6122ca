#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/progress.hpp"
#include "app/common/process.hpp"
#include "app/common/units.hpp"
#include "engine/diagnostics/bench.hpp"
#include "engine/outputs/json.hpp"
#include "engine/session/footprint.hpp"

namespace equilux {

namespace {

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

/// A substitute's rate must not pass for that of the device that it replaces.
std::vector<std::unique_ptr<Worker>> workers_to_measure(const DeviceChoice& choice,
                                                        const Warn& /*deferred*/) {
    std::vector<std::unique_ptr<Worker>> workers = local_workers(choice, warn);
    std::erase_if(workers, [](const auto& worker) { return !worker->info().replaces.empty(); });
    return workers;
}

}  // namespace

int bench_command(Options options) {
    Footprint(options).require();
    options.given.insert("time");  // a file's samples and time are meant for its picture
    const Scene scene = scene_for(options);
    Session& session = lasting_session(workers_to_measure);
    ProgressDisplay progress(options);
    Listener listener = progress.listener();
    listener.on_progress = [&](const RenderStatus& status) {
        progress.report_dropouts(status);
        return true;
    };
    const BenchResults results =
        run_bench(session, scene, options, {options.sweep, options.scaling, options.sweep_sizes}, listener);
    Report last = results.together;
    session.shut_down(last);
    if (options.json) {
        fmt::print("{}", bench_json(results));
    } else {
        print_tables(results);
    }
    return session.write_reports(last, options, listener) ? 0 : 1;
}

}  // namespace equilux
