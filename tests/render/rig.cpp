#include "tests/render/rig.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <thread>

#include <doctest/doctest.h>

namespace equilux::test {

namespace {

using namespace std::chrono_literals;

constexpr double fake_rate = 2e7;

/// Adds up over adjoining ranges, and differs for any other samples.
std::uint64_t signature(std::uint64_t seed, std::uint32_t tile, SampleRange range) {
    const auto below = [](std::uint64_t end) { return end * end; };
    return (below(range.end) - below(range.first)) * (1 + tile + 10 * seed);
}

class FakeWorker final : public Worker {
public:
    FakeWorker(WorkerInfo info, WorkerId id, std::shared_ptr<std::vector<Knobs>> knobs)
        : info_(std::move(info)), owner_(std::move(knobs)), knobs_(owner_->at(id)) {}

    WorkerInfo info() const override { return info_; }

    WorkerSetup prepare(const Job& job, const WorkerSettings& settings) override {
        if (!leases_.empty()) knobs_.misused = true;
        misbehave(knobs_.stuck_in_prepare);
        if (settings.work_group > knobs_.work_group_limit) throw SettingRefused("too large");
        job_ = job;
        return {{fake_rate, 0, 4}, std::max(1, settings.work_group), knobs_.work_group_limit, 4};
    }

    void submit(const Lease& lease) override {
        leases_.push_back(lease);
        if (leases_.size() > leases_in_flight) knobs_.misused = true;
    }

    LeaseResult collect() override {
        misbehave(knobs_.stuck_in_collect);
        const Lease lease = leases_.at(0);
        std::this_thread::sleep_for(1s * static_cast<double>(lease.samples) / fake_rate);
        const std::size_t size = job_.scene.features.channels * tile_pixels;
        sums_.assign(lease.spans.size() * size, 0);
        for (std::size_t i = 0; i < lease.spans.size(); ++i)
            sums_[i * size] = signature(job_.seed, lease.spans[i].tile, lease.spans[i].samples);
        leases_.pop_front();
        if (knobs_.returns_too_few) {
            leases_.clear();
            sums_.pop_back();
        }
        return {sums_};
    }

    std::vector<SweepPoint> sweep() override {
        if (!leases_.empty()) knobs_.misused = true;
        return {{8, fake_rate}};
    }

private:
    void misbehave(const std::atomic<bool>& stuck) {
        while ((knobs_.is_stuck = stuck.load())) {
            if (knobs_.reports_progress) events.on_progress();
            if (knobs_.compiles) events.on_compiling();
            std::this_thread::sleep_for(1ms);
        }
        if (!knobs_.fails && !knobs_.unfit) return;
        leases_.clear();
        if (knobs_.unfit) throw WorkerUnfit("it computes wrongly");
        throw std::runtime_error("it fell off the bus");
    }

    WorkerInfo info_;
    std::shared_ptr<std::vector<Knobs>> owner_;
    Knobs& knobs_;
    Job job_;
    std::deque<Lease> leases_;
    std::vector<std::uint64_t> sums_;
};

std::vector<WorkerInfo> cpus(std::size_t count) {
    std::vector<WorkerInfo> all(count);
    for (std::size_t id = 0; id < count; ++id)
        all[id] = {"fake" + std::to_string(id), "Fake", DeviceType::Cpu, 4};
    return all;
}

std::vector<std::unique_ptr<Worker>> fake_workers(const std::vector<WorkerInfo>& infos,
                                                  const std::shared_ptr<std::vector<Knobs>>& knobs) {
    std::vector<std::unique_ptr<Worker>> workers(infos.size());
    for (WorkerId id = 0; id < infos.size(); ++id)
        workers[id] = std::make_unique<FakeWorker>(infos[id], id, knobs);
    return workers;
}

RenderOptions with_short_leases(RenderOptions options) {
    options.policy.lease_seconds = 0.004;
    options.policy.round_seconds = 0.02;
    return options;
}

}  // namespace

Rig::Rig(std::size_t workers, const RenderOptions& options) : Rig(cpus(workers), options) {}

Rig::Rig(const std::vector<WorkerInfo>& workers, const RenderOptions& options)
    : shared_knobs_(std::make_shared<std::vector<Knobs>>(workers.size())),
      knobs(*shared_knobs_),
      render(fake_workers(workers, shared_knobs_), with_short_leases(options)) {}

Rig::~Rig() {
    for (Knobs& own : knobs) {
        own.stuck_in_prepare = own.stuck_in_collect = false;
        CHECK_FALSE(own.misused.load());
    }
}

void Rig::until(const std::function<bool()>& condition) const {
    const auto limit = std::chrono::steady_clock::now() + 15s;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > limit) FAIL("the render never reached the expected state");
        render.wait(0.002);
    }
}

void Rig::until(RenderState state) const {
    until([&] { return render.status().state == state; });
}

void Rig::until(WorkerId id, WorkerState state) const {
    until([&] { return worker(id).state == state; });
}

void Rig::until_it_adds_samples(WorkerId id) const {
    const std::uint64_t before = worker(id).samples;
    until([&] { return worker(id).samples > before; });
}

void Rig::drain() {
    render.set_paused(true);
    // A worker acts on new orders only when it holds no lease.
    for (WorkerId id = 0; id < knobs.size(); ++id) render.set_settings(id, worker(id).settings);
    until([&] { return std::ranges::all_of(render.status().workers, &WorkerStatus::settled); });
}

bool Rig::film_is_sound(std::uint64_t seed) const {
    const std::shared_ptr<const Film> film = render.film();
    const Image image = film->snapshot();
    const std::vector<Film::TileState> tiles = film->tile_states();
    Film expected(film->grid(), image.channels, -kernel::FRACTION_BITS);
    std::vector<std::uint64_t> sums(expected.values_per_tile());
    for (std::uint32_t tile = 0; tile < tiles.size(); ++tile) {
        for (const SampleRange range : tiles[tile].samples.ranges()) {
            sums[0] = signature(seed, tile, range);
            expected.merge({tile, range}, sums, 0);
        }
    }
    return image.values == expected.snapshot().values;
}

void Rig::finish(std::uint64_t seed) {
    const std::uint32_t spp = render.film()->spp() + 300;
    render.set_target(spp);
    render.set_paused(false);
    until(RenderState::Complete);
    render.stop();
    std::uint64_t samples = 0;
    const std::vector<Film::TileState> tiles = render.film()->tile_states();
    for (std::uint32_t tile = 0; tile < tiles.size(); ++tile) {
        CHECK(tiles[tile].samples.count_within({0, spp}) == spp);
        samples += tiles[tile].samples.count() * render.film()->grid().pixels(tile);
    }
    CHECK(render.status().samples == samples);
    CHECK(film_is_sound(seed));
}

}  // namespace equilux::test
