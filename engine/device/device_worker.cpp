#include "engine/device/device_worker.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "engine/device/disk_cache.hpp"
#include "engine/device/handover.hpp"
#include "engine/device/launcher.hpp"
#include "engine/device/tuning.hpp"
#include "engine/system/process.hpp"

namespace equilux {

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Chooses a device's program, compute units and work-group size, and measures it.
class DeviceWorker final : public Worker {
public:
    DeviceWorker(Device device, int cpu_groups)
        : device_(std::move(device)), cpu_groups_(cpu_groups), handover_(device_) {}

    WorkerInfo info() const override { return device_.info; }

    WorkerSetup prepare(const Job& job, const WorkerSettings& settings) override {
        if (device_.low_priority) os::lower_thread_priority();
        if (std::exchange(failed_, false)) launcher_.reset();
        return noting_failure([&] { return get_ready(job, settings); });
    }

    void submit(const Lease& lease) override {
        noting_failure([&] { launcher_->submit(lease); });
    }

    LeaseResult collect() override {
        const auto start = Clock::now();
        LeaseResult result = noting_failure([&] { return launcher_->collect(); });
        result.wants_preparing =
            stands_in() && handover_.note_work(Seconds(Clock::now() - start).count(), rate_);
        return result;
    }

    std::vector<SweepPoint> sweep() override {
        return noting_failure([&] {
            insists_on_own_ = true;
            if (stands_in()) get_ready(Job(launcher_->job()), settings_);
            return time_sizes(sweep_candidates(device_.info.type), 0.04);
        });
    }

private:
    template <typename Call>
    std::invoke_result_t<Call> noting_failure(const Call& call) {
        try {
            return call();
        } catch (const SettingRefused&) {
            throw;
        } catch (...) {
            failed_ = true;
            throw;
        }
    }

    bool stands_in() const {
        return launcher_->is_built_in() != device_.native || launcher_->program().general != nullptr;
    }

    WorkerSetup get_ready(const Job& job, const WorkerSettings& settings) {
        settings_ = settings;
        // A work-group's size is the size for the scene's own program.
        const bool may_stand_in = settings.work_group == 0 && !insists_on_own_;
        if (!device_.stand_in || !may_stand_in) return set_up(job, device_, may_stand_in);
        handover_.begin(job, {job.scene.features, job.exact});
        if (handover_.is_due() && launcher_ && launcher_->is_built_in()) hand_over(job);
        return set_up(job, handover_.is_due() ? device_ : *device_.stand_in, false);
    }

    /// A CPU's own program takes over only if it gives the built-in device's bytes, so it never shows which
    /// ran.
    void hand_over(const Job& job) {
        set_up(job, *device_.stand_in, false);
        if (launcher_->exact() != job.exact) return handover_.call_off();
        const std::vector<std::uint64_t> expected = launcher_->proof(1);
        try {
            load(job, device_, false);
            if (launcher_->proof(1) != expected) handover_.call_off();
        } catch (const std::runtime_error&) {
            handover_.call_off();
        }
    }

    /// `runner` is the device, or its stand-in. Returns how many compute units are used.
    int load(const Job& job, const Device& runner, bool may_be_general) {
        const int units = use_units(runner, settings_.compute_units);
        const Launcher::Change change = launcher_->load(job, units, [&](const ProgramKind& own) {
            return may_be_general ? handover_.begin(job, own) : own;
        });
        if (change.program) tuned_ = std::stoi(tuned_size_entry().read().value_or("0"));
        unmeasured_ |= change.speed;

        return units;
    }

    WorkerSetup set_up(const Job& job, const Device& runner, bool may_be_general) {
        const int units = load(job, runner, may_be_general);
        const std::vector<int> candidates =
            runner.backend->work_group_candidates(runner, launcher_->program());
        const bool tunes =
            settings_.work_group == 0 && !launcher_->held_back() && candidates.size() > 1 && !stands_in();
        const int preferred = tunes && tuned_ != 0 ? tuned_ : candidates.front();
        const int size =
            settings_.work_group != 0 ? settings_.work_group : launcher_->runnable_up_to(preferred);
        if (tunes && size != preferred) tuned_ = 0;
        unmeasured_ |= launcher_->prove_or_settle(size);
        const bool measures = std::exchange(unmeasured_, false);
        if (measures) measure();
        if (tunes && tuned_ == 0 && tuning_pays(job, device_.info.type, candidates.size(), rate_))
            tune(candidates);
        return {
            {measures ? rate_ : 0, latency_, launcher_->span_limit(), false, launcher_->photon_capacity()},
            launcher_->work_group(),
            launcher_->work_group_limit(),
            units,
            launcher_->is_built_in() || stands_in()};
    }

    /// Returns how many are really used.
    int use_units(const Device& runner, int wanted) {
        const int all = device_.info.compute_units;
        if (wanted < 0 || wanted > all) {
            throw SettingRefused(fmt::format("{} compute units were asked for, and it has {}", wanted, all));
        }
        int units = wanted != 0 ? wanted : device_.default_units;
        DeviceHandle handle = runner.handle;
        if (device_.info.type == DeviceType::Cpu && !runner.native && units < all) {
            std::optional<DeviceHandle>& part = parts_[units];
            if (!part) part = device_.backend->first_units_of(device_, units);
            if (!part && wanted != 0) throw SettingRefused("its runtime cannot use only some compute units");
            if (!part) units = all;
            handle = part.value_or(handle);
        }
        if (!launcher_ || launcher_->handle() != handle)
            launcher_ = std::make_unique<Launcher>(runner, handle, runner.native ? 0 : cpu_groups_, events);
        return units;
    }

    /// About that many samples of the real picture, to be timed and thrown away.
    Lease scratch_lease(double samples) const {
        Ledger scratch(launcher_->job().size, spp_limit);
        Lease lease{
            .spans = scratch.claim({samples, std::min<std::size_t>(launcher_->span_limit(), 64), spp_limit})};
        for (const Span& span : lease.spans) lease.samples += scratch.samples_in(span);
        return lease;
    }

    double seconds_alone(const Lease& lease) {
        const auto start = Clock::now();
        launcher_->submit(lease);
        launcher_->collect();
        return Seconds(Clock::now() - start).count();
    }

    /// As in a render, where the next launch fills the tail of the last. A launch alone favours other sizes.
    double steady_rate(const Lease& lease) {
        std::vector<Clock::time_point> ends;
        launcher_->submit(lease);
        for (int launched = 1; launched < leases_per_trial; ++launched) {
            launcher_->submit(lease);
            launcher_->collect();
            ends.push_back(Clock::now());
        }
        launcher_->collect();
        return static_cast<double>(lease.samples * (ends.size() - 1)) /
               Seconds(ends.back() - ends.front()).count();
    }

    /// A first guess, good enough to size the first lease.
    void measure() {
        constexpr double long_enough = 0.001;
        latency_ = std::min(seconds_alone({}), seconds_alone({}));
        for (double wanted = 8.0 * launcher_->lanes();; wanted *= 8) {
            const Lease lease = scratch_lease(wanted);
            const double samples = static_cast<double>(lease.samples), seconds = seconds_alone(lease);
            rate_ = samples / seconds;
            if (seconds > long_enough + 2 * latency_ || samples < wanted / 2) return;
        }
    }

    std::vector<SweepPoint> time_sizes(const std::vector<int>& sizes, double seconds_each) {
        const int present = launcher_->work_group();
        const Lease lease =
            scratch_lease(steady_rate(scratch_lease(rate_ * seconds_each / 4)) * seconds_each);
        std::vector<SweepPoint> points = time_work_groups(sizes, [&](int size) {
            try {
                launcher_->prove(size);
            } catch (const WorkerUnfit& wrong) {
                throw SettingRefused(wrong.what());
            }
            return steady_rate(lease);
        });
        launcher_->prove(present);
        return points;
    }

    void tune(const std::vector<int>& candidates) {
        const auto points = time_sizes(candidates, tuning_trial_seconds);
        tuned_ = best_work_group(points).value_or(launcher_->work_group());
        launcher_->prove(tuned_);
        tuned_size_entry().write(std::to_string(tuned_));
    }

    CacheEntry tuned_size_entry() const { return {"work-group", launcher_->program_name()}; }

    Device device_;
    int cpu_groups_;
    Handover handover_;
    std::map<int, std::optional<DeviceHandle>> parts_;  // sub-devices, by their compute units
    std::unique_ptr<Launcher> launcher_;
    WorkerSettings settings_;
    bool insists_on_own_ = false;
    bool failed_ = false;
    bool unmeasured_ = true;
    int tuned_ = 0;  // the work-group size, once it is known
    double rate_ = 0;
    double latency_ = 0;
};

}  // namespace

std::vector<std::unique_ptr<Worker>> make_workers(const std::vector<Device>& devices) {
    // PoCL 3.1 aborts when its workers run one kernel on grids of different widths, so every part of a CPU
    // uses one grid. It has several groups per thread, because a thread takes a run of them at once.
    int cpu_units = 0;
    for (const Device& device : devices)
        cpu_units += device.info.type == DeviceType::Cpu && !device.native ? device.info.compute_units : 0;
    std::vector<std::unique_ptr<Worker>> workers;
    for (const Device& device : devices) {
        if (device.exclusion.empty())
            workers.push_back(std::make_unique<DeviceWorker>(device, 8 * cpu_units));
    }
    return workers;
}

}  // namespace equilux
