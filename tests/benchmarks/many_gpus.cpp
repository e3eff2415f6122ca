// bench_many_gpus render SCENE [OPTION...]: simulates eight copies of the first device on one short render.
//
// The scheduler, the threads, the film and the learner are the real ones, in real time. A simulated device
// sleeps for as long as the real one would work, and does the host's part of each launch.

#include <chrono>
#include <deque>
#include <thread>

#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/common/process.hpp"
#include "engine/base/files.hpp"
#include "engine/device/blocks.hpp"
#include "engine/device/kernel_runner.hpp"
#include "engine/device/known_answer.hpp"
#include "engine/outputs/json.hpp"
#include "engine/render/batch.hpp"

namespace equilux {
namespace {

using Seconds = std::chrono::duration<double>;
using Time = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

constexpr int copies = 8, repeats = 5;
constexpr double ideal_seconds = 2;
constexpr double photon_cost = 1.5;            // in samples
constexpr double bus_bytes_per_second = 12e9;  // PCIe 4.0 x8

/// Learns each table from what the first render counted, since a simulated device counts nothing.
class RepeatingLearner final : public Learner {
public:
    explicit RepeatingLearner(std::shared_ptr<const Learner> real) : real_(std::move(real)) {}

    std::vector<LearningStage> stages() const override { return real_->stages(); }
    LearnedTable first_table() const override { return real_->first_table(); }
    LearnedTable learn(std::size_t stage, const LearnedTable& previous,
                       std::span<const std::uint64_t> totals) const override {
        if (stage == totals_.size()) totals_.emplace_back(totals.begin(), totals.end());
        return real_->learn(stage, previous, totals_[stage]);
    }

private:
    std::shared_ptr<const Learner> real_;
    mutable std::vector<std::vector<std::uint64_t>> totals_;
};

/// The least work that gives every pixel `spp` samples, with each map of photons traced once.
double work_for(const Job& job, const Film& learned, double spp) {
    const auto [lock, record] = learned.learning();
    double photons =
        job.photons_under(std::make_unique<LearnedTable>(job.learner->first_table()).get()).per_sample();
    double traced = 0, first = 0;
    for (const LearningRecord::Entry& entry : record.learned) {
        traced += photons * (entry.first_use - first);
        first = entry.first_use;
        photons = job.photons_under(entry.table.get()).per_sample();
    }
    return spp * static_cast<double>(job.size.pixels()) + photon_cost * (traced + photons * (spp - first));
}

class SimulatedGpu final : public Worker {
public:
    SimulatedGpu(int index, WorkerTraits traits, double work_per_second)
        : index_(index), traits_(traits), work_per_second_(work_per_second) {}

    WorkerInfo info() const override { return {fmt::format("gpu{}", index_), "simulated", DeviceType::Gpu}; }

    WorkerSetup prepare(const Job& job, const WorkerSettings& /*settings*/) override {
        job_ = job;
        cutter_.begin(job);
        probes_.emplace(job, 8, job.first_table);
        sums_.resize(traits_.span_limit * values_per_span());
        return {traits_};
    }

    void submit(const Lease& lease) override {
        const bool has_new_table = lease.table != probes_->table();
        if (has_new_table) probes_ = probes_->under(job_, lease.table);
        std::vector<kernel::Block> blocks;
        cutter_.append(blocks, job_, lease.spans, {.jobs = 24.0 * 132 * 1024, .shallowest = 1});
        const Time begun = std::chrono::steady_clock::now() +
                           transfer(has_new_table ? std::span(lease.table->rows).size_bytes() : 0);
        const double maps = has_new_table || lease.sheet != sheet_ ? lease.sheet.count() : 0;
        sheet_ = lease.sheet;
        const double work = static_cast<double>(lease.samples) +
                            photon_cost * maps * job_.photons_under(lease.table.get()).per_sample();
        busy_until_ = std::max(busy_until_, begun) + Seconds(work / work_per_second_);

        Flight flight{lease.spans.size() * values_per_span(), lease.trains ? lease.table->counters : 0};
        flight.arrives = busy_until_ + Seconds(traits_.latency) +
                         transfer((flight.sums + flight.counters) * sizeof(std::uint64_t));
        flights_.push_back(flight);
        probes_->work_out();
        if (counters_.size() < flight.counters) counters_.resize(flight.counters);
    }

    LeaseResult collect() override {
        const Flight flight = flights_.front();
        flights_.pop_front();
        std::this_thread::sleep_until(flight.arrives);
        const auto sums = std::span(sums_).first(flight.sums);
        check_tally({.sums = sums});
        return {.sums = sums, .counters = std::span(counters_).first(flight.counters)};
    }

private:
    struct Flight {
        std::size_t sums = 0, counters = 0;
        Time arrives;
    };

    static Seconds transfer(std::size_t bytes) {
        return Seconds(static_cast<double>(bytes) / bus_bytes_per_second);
    }
    std::size_t values_per_span() const {
        return static_cast<std::size_t>(job_.scene.features.channels) * tile_pixels;
    }

    int index_;
    WorkerTraits traits_;
    double work_per_second_;
    Job job_;
    BlockCutter cutter_;
    std::optional<KnownAnswer> probes_;
    SampleRange sheet_;
    Time busy_until_;
    std::deque<Flight> flights_;
    std::vector<std::uint64_t> sums_, counters_;
};

int simulate(Options options) {
    const Scene scene = scene_for(options);
    options.seconds = 1;  // with no limit on samples, every stage is planned
    Session& session = lasting_session();
    Job job = session.plan(scene, options).job;
    if (!job.learner || job.learner->stages().empty()) throw InputError("this scene learns nothing");
    job.learner = std::make_shared<RepeatingLearner>(job.learner);
    job.adaptation = {};
    job.seconds = INFINITY;
    job.spp = 2 * job.learner->stages().back().first_use;

    const std::shared_ptr<Film> film = make_film(job);
    const RenderStatus real = run_batch(session.devices(options), job, {.film = film});
    if (real.state != RenderState::Complete) throw std::runtime_error(real.workers.front().reason);
    const auto pixels = static_cast<double>(job.size.pixels());
    const double rate = work_for(job, *film, static_cast<double>(real.samples) / pixels) / real.seconds;
    WorkerTraits traits = real.workers.front().setup.traits;

    for (job.spp = 1; work_for(job, *film, job.spp) < copies * rate * ideal_seconds;) ++job.spp;
    const double ideal = work_for(job, *film, job.spp) / (copies * rate);
    fmt::print(
        "{} copies of {}, at {:.1f} million samples/s and {:.2f} ms of latency, {} light paths: {} spp\n",
        copies, real.workers.front().info.name, static_cast<double>(real.samples) / real.seconds / 1e6,
        1e3 * traits.latency, job.scene.features.light_paths ? "with" : "without", job.spp);

    for (int repeat = 0; repeat < repeats; ++repeat) {
        std::vector<std::unique_ptr<Worker>> gpus(copies);
        for (int index = 0; index < copies; ++index)
            gpus[index] = std::make_unique<SimulatedGpu>(index, traits, rate);
        Render render(std::move(gpus), {.timeline_length = 1 << 16});
        const RenderStatus status = run_batch(render, job, {.wait_for_all = true});
        if (status.state != RenderState::Complete) throw std::runtime_error(status.workers.front().reason);
        fmt::print("{:.3f} s for an ideal {:.3f} s: {:.1f}%, simulated\n", status.seconds, ideal,
                   100 * ideal / status.seconds);
        if (!options.trace.empty()) write_file(options.trace, trace_json(status, render.timeline()));
    }
    return 0;
}

}  // namespace
}  // namespace equilux

int main(int argc, char** argv) {
    equilux::run_program({argv + 1, argv + argc}, equilux::simulate);
}
