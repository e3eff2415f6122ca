#include "engine/opencl/opencl_worker.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "engine/opencl/blocks.hpp"
#include "engine/opencl/disk_cache.hpp"
#include "engine/opencl/known_answer.hpp"
#include "engine/opencl/partition.hpp"
#include "engine/opencl/session.hpp"
#include "engine/opencl/tuning.hpp"

namespace equilux {

namespace {

constexpr int probes_per_lease_side = 8;
constexpr int gpu_items_per_unit = 2048;  // as many as any GPU keeps resident

class OpenClWorker final : public Worker {
public:
    OpenClWorker(Device device, int cpu_groups) : device_(std::move(device)), cpu_groups_(cpu_groups) {}

    WorkerInfo info() const override { return device_.info; }

    WorkerSetup prepare(const Job& job, const WorkerSettings& settings) override {
        if (!healthy_) loaded_ = {};
        healthy_ = false;
        try {
            const WorkerSetup setup = get_ready(job, settings);
            healthy_ = true;
            return setup;
        } catch (const SettingRefused&) {
            healthy_ = true;
            loaded_.proven_work_group = 0;
            throw;
        }
    }

    void submit(const Lease& lease) override {
        healthy_ = false;
        // The probes go first, so that their few paths do not trail behind a finished launch.
        std::vector blocks{probes_.block(lease.spans.size())};
        append_blocks(blocks, job_, lease.spans, lanes());
        loaded_.session->launch(view_, blocks, shape());
        healthy_ = true;
    }

    LeaseResult collect() override {
        healthy_ = false;
        const LaunchResult result = wait_and_check();
        probes_.check(result.sums.last(values_per_slot()));
        healthy_ = true;
        return {result.sums.first(result.sums.size() - values_per_slot()), result.tally.capped};
    }

    std::vector<SweepPoint> sweep() override {
        healthy_ = false;
        std::vector<SweepPoint> points = time_sizes(sweep_candidates(device_.info.type), 0.04);
        healthy_ = true;
        return points;
    }

private:
    /// What the device holds now. It is dropped whole after any failure.
    struct Loaded {
        std::unique_ptr<Session> session;
        DeviceHandle handle = nullptr;
        std::optional<Features> features;
        std::shared_ptr<const Tables> tables;
        int proven_work_group = 0;
        int automatic_work_group = 0;
    };

    std::size_t values_per_slot() const { return job_.scene.features.channels * std::size_t{tile_pixels}; }
    bool on_cpu() const { return device_.info.type == DeviceType::Cpu; }
    bool held_back() const { return !on_cpu() && units_ < device_.info.compute_units; }

    LaunchShape shape() const {
        if (on_cpu()) return {work_group_, cpu_groups_};
        return {work_group_, held_back() ? units_ : units_ * std::max(1, gpu_items_per_unit / work_group_)};
    }

    /// About how many paths the device traces at once.
    int lanes() const {
        return units_ * (on_cpu() ? device_.lanes : held_back() ? work_group_ : gpu_items_per_unit / 2);
    }

    std::size_t span_limit() const {
        const std::size_t enough = on_cpu() ? std::clamp(32 * units_, 64, 256) : 256;
        return std::min<std::size_t>(enough, job_.size.count());
    }

    WorkerSetup get_ready(const Job& job, const WorkerSettings& settings) {
        const int previous_units = units_;
        use_units(settings.compute_units);
        job_ = job;
        view_ = job.scene.view_for(job.size.width, job.size.height);
        const bool new_scene = load_scene();
        probes_ = KnownAnswer(job, probes_per_lease_side);

        const int automatic = held_back() || loaded_.automatic_work_group == 0 ? untuned_work_group()
                                                                               : loaded_.automatic_work_group;
        work_group_ = settings.work_group != 0 ? settings.work_group : automatic;
        const bool unproven = work_group_ != loaded_.proven_work_group;
        if (unproven && settings.work_group == 0 && !can_run(work_group_)) {
            lower_work_group_limit(work_group_);
            work_group_ = work_group_limit_;
            loaded_.automatic_work_group = 0;
        }
        if (unproven) prove();
        const bool measures = unproven || new_scene || units_ != previous_units;
        if (measures) measure();
        if (settings.work_group == 0 && !held_back() && loaded_.automatic_work_group == 0) tune();
        return {{measures ? rate_ : 0, latency_, span_limit()}, work_group_, work_group_limit_, units_};
    }

    void use_units(int wanted) {
        if (wanted < 0 || wanted > device_.info.compute_units) {
            throw SettingRefused(fmt::format("{} compute units were asked for, and it has {}", wanted,
                                             device_.info.compute_units));
        }
        int units = wanted != 0 ? wanted : device_.default_units;
        DeviceHandle handle = device_.handle;
        if (on_cpu() && units < device_.info.compute_units) {
            DeviceHandle& part = parts_[units];
            if (part == nullptr) part = first_units_of(device_, units);
            if (part == nullptr && wanted != 0)
                throw SettingRefused("its runtime cannot use only some compute units");
            if (part == nullptr) units = device_.info.compute_units;
            if (part != nullptr) handle = part;
        }
        units_ = units;
        if (handle != loaded_.handle) loaded_ = {std::make_unique<Session>(device_, handle), handle};
    }

    /// Returns whether this is another scene, rather than an edit of the last.
    bool load_scene() {
        Session& session = *loaded_.session;
        const PackedScene& scene = job_.scene;
        const bool new_program = loaded_.features != scene.features;
        const bool new_scene = new_program || loaded_.tables->nodes.size() / 2 > scene.tables->nodes.size() ||
                               loaded_.tables->nodes.size() < scene.tables->nodes.size() / 2;
        if (loaded_.tables != scene.tables) session.load_tables(*scene.tables);
        loaded_.tables = scene.tables;
        if (new_program) {
            const ProgramRecipe recipe = program_recipe(device_, scene.features);
            session.load_program(recipe);
            loaded_.features = scene.features;
            loaded_.proven_work_group = 0;
            loaded_.automatic_work_group =
                std::stoi(read_cache("work-group", recipe.cache_key()).value_or("0"));
            work_group_limit_ = session.work_group_limit();
        }
        session.reserve_slots(span_limit() + 1);
        return new_scene;
    }

    bool can_run(int work_group) {
        const int present = std::exchange(work_group_, work_group);
        const LaunchShape trial = shape();
        work_group_ = present;
        return loaded_.session->can_launch(trial);
    }

    /// The advertised limit ignores the kernel's registers, so the real one is found by trial.
    void lower_work_group_limit(int refused) {
        int runs = 0;
        while (refused - runs > 1) {
            const int middle = (runs + refused) / 2;
            (can_run(middle) ? runs : refused) = middle;
        }
        if (runs == 0) throw std::runtime_error("it cannot launch the kernel at any work-group size");
        work_group_limit_ = runs;
    }

    int untuned_work_group() const {
        return std::min(default_work_group(device_.info.type), work_group_limit_);
    }

    void require_runnable(int work_group) {
        const int advertised = loaded_.session->work_group_limit();
        if (work_group >= 1 && work_group <= work_group_limit_ && can_run(work_group)) return;
        const bool limit_in_doubt = !on_cpu() || work_group <= work_group_limit_;
        if (limit_in_doubt && !can_run(work_group_limit_)) lower_work_group_limit(work_group_limit_);
        const char* cause = work_group <= advertised
                                ? "the kernel needs more registers or memory than that leaves it"
                            : on_cpu() ? "a larger one can overflow a CPU thread's stack"
                                       : "the device allows no more";
        throw SettingRefused(
            fmt::format("a work-group of {} cannot run; the largest that can is {}, because {}", work_group,
                        work_group_limit_, cause));
    }

    LaunchResult wait_and_check() {
        const LaunchResult result = loaded_.session->wait();
        check_tally(result.tally, result.blocks, result.sums);
        return result;
    }

    /// Checks the scene's own build of the kernels against the host. Some compilers cut long loops short, so
    /// a block of the greatest depth must also equal the same samples taken a few at a time.
    void prove() {
        require_runnable(work_group_);
        const KnownAnswer answer(job_, tile_side);
        const auto some_samples = [&](std::uint32_t first, std::uint32_t count, kernel::uint slot) {
            kernel::Block block = make_block({4, 2}, {0, 0, 4, 2}, {first, first + count}, job_.seed);
            block.slot = slot;
            return block;
        };
        constexpr std::uint32_t depth = kernel::BLOCK_DEPTH_LIMIT, few = 16;
        std::vector blocks{some_samples(0, depth, 1), answer.block(0)};
        for (std::uint32_t first = 0; first < depth; first += few)
            blocks.push_back(some_samples(first, few, 2));
        loaded_.session->launch(view_, blocks, shape());
        const std::span<const std::uint64_t> sums = wait_and_check().sums;
        answer.check(sums.first(values_per_slot()));
        if (!std::ranges::equal(sums.subspan(values_per_slot(), values_per_slot()),
                                sums.last(values_per_slot()))) {
            throw WorkerUnfit(
                "it computes wrongly: a long loop gives a different answer from several short ones");
        }
        loaded_.proven_work_group = work_group_;
    }

    /// Renders about that many samples of the real picture and throws them away.
    std::pair<double, double> samples_and_seconds(double samples) {
        Ledger scratch(job_.size, spp_limit);
        Lease lease;
        if (samples > 0)
            lease.spans = scratch.claim({samples, std::min<std::size_t>(span_limit(), 64), spp_limit});
        const auto start = std::chrono::steady_clock::now();
        submit(lease);
        collect();
        healthy_ = false;
        const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
        for (const Span& span : lease.spans) lease.samples += scratch.samples_in(span);
        return {lease.samples, seconds.count()};
    }

    /// A first guess, good enough to size the first lease.
    void measure() {
        constexpr double long_enough = 0.001;
        latency_ = std::min(samples_and_seconds(0).second, samples_and_seconds(0).second);
        for (double wanted = 8.0 * lanes();; wanted *= 8) {
            const auto [samples, seconds] = samples_and_seconds(wanted);
            rate_ = samples / seconds;
            if (seconds > long_enough + 2 * latency_ || samples < wanted / 2) return;
        }
    }

    std::vector<SweepPoint> time_sizes(const std::vector<int>& sizes, double seconds_each) {
        const int present = work_group_;
        const auto [warm_samples, warm_seconds] = samples_and_seconds(rate_ * seconds_each);
        const double amount = warm_samples / warm_seconds * seconds_each;
        std::vector<SweepPoint> points = time_work_groups(sizes, [&](int size) {
            require_runnable(size);
            work_group_ = size;
            try {
                const auto [samples, seconds] = samples_and_seconds(amount);
                return samples / seconds;
            } catch (const WorkerUnfit& wrong) {
                throw SettingRefused(wrong.what());
            }
        });
        work_group_ = present;
        return points;
    }

    void tune() {
        if (!tuning_pays(job_, device_.info.type, rate_)) return;
        const auto points = time_sizes(tuning_candidates(device_.info.type), tuning_trial_seconds);
        loaded_.automatic_work_group = work_group_ = best_work_group(points).value_or(work_group_);
        if (work_group_ != loaded_.proven_work_group) prove();
        write_cache("work-group", program_recipe(device_, *loaded_.features).cache_key(),
                    std::to_string(work_group_));
    }

    Device device_;
    int cpu_groups_;
    std::map<int, DeviceHandle> parts_;  // sub-devices, by their compute units
    Loaded loaded_;
    bool healthy_ = true;

    Job job_;
    kernel::View view_{};
    KnownAnswer probes_;
    int units_ = 0;
    int work_group_ = 1;
    int work_group_limit_ = 1;
    double rate_ = 0;
    double latency_ = 0;
};

}  // namespace

std::vector<std::unique_ptr<Worker>> make_workers(const std::vector<Device>& devices) {
    // PoCL 3.1 aborts when its workers run one kernel on grids of different widths, so every part of a CPU
    // uses one grid. It has several groups per thread, because a thread takes a run of them at once.
    int cpu_units = 0;
    for (const Device& device : devices)
        cpu_units += device.info.type == DeviceType::Cpu ? device.info.compute_units : 0;
    std::vector<std::unique_ptr<Worker>> workers;
    for (const Device& device : devices) {
        if (device.exclusion.empty())
            workers.push_back(std::make_unique<OpenClWorker>(device, 8 * cpu_units));
    }
    return workers;
}

}  // namespace equilux
