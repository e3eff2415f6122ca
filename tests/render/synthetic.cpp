#include "tests/render/synthetic.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <sstream>
#include <thread>

#include <doctest/doctest.h>

#include "engine/base/files.hpp"
#include "engine/checkpoint/checkpoint.hpp"
#include "tests/support/folders.hpp"

namespace equilux::test {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t lit_pixels = 8;  // of each tile; the others stay black, to save time
constexpr std::size_t values_per_tile = std::size_t{3} * tile_pixels;

std::uint64_t mixed(std::uint64_t value) {
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9;
    return value ^ value >> 32;
}

void trace(const Span& span, const LearnedTable* table, std::span<std::uint64_t> sums,
           std::span<std::uint64_t> counters) {
    const auto learned = static_cast<std::uint64_t>(table != nullptr ? table->rows.front().x : 0);
    const std::uint64_t spread = 1 + std::uint64_t{3000} * span.tile * span.tile;
    for (std::uint64_t sample = span.samples.first; sample < span.samples.end; ++sample) {
        for (std::size_t pixel = 0; pixel < lit_pixels; ++pixel) {
            const std::uint64_t random =
                mixed(mixed(learned << 32 | sample) + span.tile * lit_pixels + pixel);
            sums[pixel] += 500'000 - spread / 2 + random % spread;
            if (!counters.empty()) counters[random % counters.size()] += random >> 20;
        }
    }
}

class SyntheticWorker final : public Worker {
public:
    explicit SyntheticWorker(SyntheticDevice device) : device_(device) {}

    WorkerInfo info() const override { return {"synthetic", "Synthetic", DeviceType::Cpu, 1}; }
    WorkerSetup prepare(const Job&, const WorkerSettings&) override { return {{device_.rate, 0, 3}}; }
    void submit(const Lease& lease) override { leases_.push_back(lease); }

    LeaseResult collect() override {
        if (device_.leases_to_live-- == 0) throw std::runtime_error("it fell off the bus");
        if (device_.slow_lease-- == 0) std::this_thread::sleep_for(30ms);
        const Lease lease = leases_.front();
        leases_.pop_front();
        std::this_thread::sleep_for(1s * static_cast<double>(lease.samples) / device_.rate);
        sums_.assign(lease.spans.size() * values_per_tile, 0);
        counters_.assign(lease.trains ? lease.table->counters : 0, 0);
        counts_.clear();
        for (const Span& span : lease.spans) {
            trace(span, lease.table.get(), std::span(sums_).subspan(counts_.size() * values_per_tile),
                  counters_);
            counts_.push_back(
                {.capped = span.samples.count(), .nan = std::uint64_t{2} * span.samples.count()});
        }
        return {sums_, counts_, counters_};
    }

private:
    SyntheticDevice device_;
    std::deque<Lease> leases_;
    std::vector<std::uint64_t> sums_, counters_;
    std::vector<SpanCounts> counts_;
};

}  // namespace

LearnedTable SyntheticLearner::learn(std::size_t stage, const LearnedTable& previous,
                                     std::span<const std::uint64_t> totals) const {
    if (stage == failing_stage) throw std::runtime_error("no room for the table");
    ++tables_built;
    auto digest = static_cast<std::uint64_t>(previous.rows.front().x);
    for (const std::uint64_t total : totals) digest = mixed(digest + total);
    return {{{static_cast<float>(digest >> 44), 0, 0, 0}}, stage == last_stage ? 0 : 2 * previous.counters};
}

Job synthetic_job(std::uint32_t spp, std::shared_ptr<const Learner> learner) {
    return {.size = {192, 64}, .spp = spp, .learner = std::move(learner)};
}

std::unique_ptr<Render> synthetic_render(const std::vector<SyntheticDevice>& devices) {
    std::vector<std::unique_ptr<Worker>> workers;
    workers.reserve(devices.size());
    for (const SyntheticDevice& device : devices)
        workers.push_back(std::make_unique<SyntheticWorker>(device));
    const SchedulePolicy policy{.lease_seconds = 0.003, .first_round_seconds = 0.005, .round_seconds = 0.02};
    return std::make_unique<Render>(std::move(workers), RenderOptions{policy});
}

std::shared_ptr<Film> render_synthetic(const Job& job, const std::vector<SyntheticDevice>& devices,
                                       std::shared_ptr<Film> film,
                                       const std::function<void(const Film&)>& meanwhile) {
    if (!film) film = make_film(job);
    const std::unique_ptr<Render> render = synthetic_render(devices);
    render->start(job, film);
    const auto limit = std::chrono::steady_clock::now() + 60s;
    while (render->status().state != RenderState::Complete) {
        if (std::chrono::steady_clock::now() > limit) FAIL("the render is stuck");
        if (meanwhile) meanwhile(*film);
        render->wait(0.001);
    }
    render->stop();
    return film;
}

std::shared_ptr<Film> reference_film(const Job& job, std::uint32_t origin) {
    std::shared_ptr<Film> film = make_film(job);
    const std::vector<LearningStage> stages = job.learner->stages();
    LearnedTable table = job.learner->first_table();
    std::vector<std::uint64_t> totals(table.counters), sums;
    std::size_t stage = 0;
    const auto learning = [&] { return stage < stages.size() && table.counters > 0; };
    for (std::uint32_t sample = 0; sample < job.spp; ++sample) {
        if (learning() && sample == origin + stages[stage].first_use) {
            table = job.learner->learn(stage++, table, totals);
            totals.assign(table.counters, 0);
        }
        const bool trains = learning() && sample >= origin + stages[stage].training.first &&
                            sample < origin + stages[stage].training.end;
        for (std::uint32_t tile = 0; tile < job.size.count(); ++tile) {
            const Span span{tile, {sample, sample + 1}};
            sums.assign(values_per_tile, 0);
            trace(span, &table, sums, std::span(totals).first(trains ? totals.size() : 0));
            film->merge(span, sums, 0);
        }
    }
    return film;
}

bool same_sums(const Film& a, const Film& b) {
    std::vector<std::uint64_t> of_a(values_per_tile), of_b(values_per_tile);
    for (std::uint32_t tile = 0; tile < a.grid().count(); ++tile) {
        if (a.copy_tile(tile, of_a).samples != b.copy_tile(tile, of_b).samples || of_a != of_b) return false;
    }
    return true;
}

std::string checkpoint_of(const Film& film) {
    const TemporaryFolder folder;
    save_checkpoint(folder / "file", {}, film);
    return read_file(folder / "file");
}

std::shared_ptr<Film> film_from(const std::string& checkpoint, const Job& job) {
    std::shared_ptr<Film> film = make_film(job);
    std::istringstream file(checkpoint);
    read_checkpoint(file, {}, *film);
    return film;
}

}  // namespace equilux::test
