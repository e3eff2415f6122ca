#include "tests/schedule/simulation.hpp"

#include <algorithm>
#include <deque>
#include <random>
#include <stdexcept>
#include <utility>

namespace equilux::test {

namespace {

constexpr double tick_seconds = 0.005;
constexpr double patience_seconds = 120;  // with no lease finished
constexpr std::size_t leases_in_flight = 2;

struct Flight {
    Lease lease;
    double arrives = 0;
    double work = 0;  // left to do, in samples of cost 1
    double returns = never;
    double ends = never;  // on the device
};

struct WorkerSlot {
    bool joined = false, gone = false;
    std::deque<Flight> flights;
    double last_result = 0;
    SampleRange sheet;

    Flight* next_to_run() {
        const auto found = std::ranges::find(flights, never, &Flight::returns);
        return found == flights.end() ? nullptr : &*found;
    }
};

class Simulation {
public:
    explicit Simulation(const Scenario& scenario)
        : scenario_(scenario),
          scheduler_(scenario.workers.size(), scenario.policy),
          slots_(scenario.workers.size()),
          random_(scenario.seed) {
        Ledger ledger(scenario.size, scenario.spp, {}, scenario.stages);
        if (scenario.by_need || scenario.noise_level > 0) ledger.adapt(scenario.noise_level);
        ledger.set_photons(scenario.photons);
        scheduler_.restart(std::move(ledger));
        noise_.resize(scenario.size.count());
        scheduler_.set_deadline(scenario.deadline);
        scheduler_.set_shares(scenario.shares);
        history_.merged.resize(scenario.size.count());
    }

    History run() {
        while (!scheduler_.finished(now_) && now_ < last_result_ + patience_seconds) {
            bool news = change_membership();
            news |= build_tables();
            const bool ticks = now_ >= next_tick_;
            if (ticks) tick();
            for (WorkerId id = 0; id < slots_.size(); ++id) {
                // A thread that holds a lease is blocked in its driver, and hears no news.
                if (collect(id) || (slots_[id].flights.empty() && (news || ticks))) take_leases(id);
            }
            if (scheduler_.ledger().table_due()) {
                scheduler_.close_training();
                table_ready_ = now_ + scenario_.build_seconds;
            }
            if (!scheduler_.finished(now_)) advance();
        }
        history_.finished = scheduler_.finished(now_);
        history_.seconds = now_;
        return std::move(history_);
    }

private:
    bool change_membership() {
        bool changed = false;
        for (WorkerId id = 0; id < slots_.size(); ++id) {
            const SimulatedWorker& worker = scenario_.workers[id];
            if (slots_[id].gone) continue;
            if (now_ >= worker.lost_at) {
                scheduler_.lose(id);
                slots_[id] = {.gone = true};
                changed = true;
            } else if (!slots_[id].joined && now_ >= worker.joins_at) {
                scheduler_.join(id, {worker.speed * worker.guess, worker.latency + worker.launch_cost,
                                     worker.span_limit, worker.remote, worker.photon_capacity});
                slots_[id].joined = changed = true;
            }
        }
        return changed;
    }

    bool build_tables() {
        if (now_ < table_ready_) return false;
        scheduler_.open_table(false, scenario_.photons);
        table_ready_ = never;
        return true;
    }

    /// As the film does, but with no error in the estimate.
    void measure(std::uint32_t tile) {
        TileNoise& noise = noise_[tile];
        const std::uint32_t count = history_.spp(tile);
        if (count < noise.next_boundary()) return;
        const TileRect rect = scenario_.size.rect(tile);
        const auto square = static_cast<float>(noise.samples > 0 ? scenario_.variance(rect) / count : -1);
        noise = {count, square, square, static_cast<float>(0.5 + 4 * scenario_.cost(rect))};
        scheduler_.note_noise(tile, noise);
    }

    void tick() {
        next_tick_ += tick_seconds;
        for (const WorkerId id : scheduler_.tick(now_)) {
            slots_[id] = {.gone = true};
            history_.hung.push_back(id);
        }
        if (scenario_.on_tick) scenario_.on_tick(scheduler_, now_);
    }

    void take_leases(WorkerId id) {
        const SimulatedWorker& worker = scenario_.workers[id];
        while (slots_[id].joined && slots_[id].flights.size() < leases_in_flight) {
            std::optional<Lease> lease = scheduler_.request(id, now_);
            if (!lease) return;
            double work = worker.launch_cost * worker.speed;
            for (const Span& span : lease->spans) {
                work += scenario_.cost(scenario_.size.rect(span.tile)) *
                        static_cast<double>(scheduler_.ledger().samples_in(span));
            }
            work += trace_photons(id, *lease);
            const double luck = work * worker.noise * std::uniform_real_distribution(-1.0, 1.0)(random_);
            history_.bad_luck += luck;
            work += luck;
            slots_[id].flights.push_back({std::move(*lease), now_ + worker.latency / 2, work});
        }
    }

    /// Returns how many the worker must trace for the lease.
    double trace_photons(WorkerId id, const Lease& lease) {
        if (scenario_.photons == 0) return 0;
        const SampleRange sheet = lease.sheet;
        const auto is_mapped = [&](const Span& span) {
            return span.samples.first >= sheet.first && span.samples.end <= sheet.end;
        };
        const std::uint64_t photons = std::uint64_t{sheet.count()} * scenario_.photons;
        if (!std::ranges::all_of(lease.spans, is_mapped) ||
            (sheet.count() > 1 && photons > scenario_.workers[id].photon_capacity))
            throw std::logic_error("a lease needs maps that its worker cannot hold");
        if (std::exchange(slots_[id].sheet, sheet) == sheet) return 0;
        history_.photon_maps += sheet.count();
        return static_cast<double>(photons);
    }

    bool collect(WorkerId id) {
        std::deque<Flight>& flights = slots_[id].flights;
        if (flights.empty() || flights.front().returns > now_) return false;
        const Lease& lease = flights.front().lease;
        const Scheduler::Completion completion =
            scheduler_.complete(id, now_, now_ - std::max(flights.front().ends, slots_[id].last_result));
        slots_[id].last_result = now_;
        for (std::size_t i = 0; i < lease.spans.size(); ++i) {
            if (completion.counted[i]) history_.merged[lease.spans[i].tile].push_back(lease.spans[i].samples);
            if (scenario_.variance) measure(lease.spans[i].tile);
        }
        history_.leases.push_back(
            {id, completion.started, now_, lease.samples, completion.samples, lease.trains});
        flights.pop_front();
        last_result_ = now_;
        return true;
    }

    /// What each device does per second until the next event.
    std::vector<double> present_speeds() {
        std::vector<double> speeds(slots_.size());
        double left_by_all = 1;
        for (WorkerId id = 0; id < slots_.size(); ++id) {
            const Flight* flight = slots_[id].next_to_run();
            if (flight == nullptr || flight->arrives > now_) continue;
            const SimulatedWorker& worker = scenario_.workers[id];
            speeds[id] = worker.speed_at(now_) / (1 - worker.interference);
            left_by_all *= 1 - worker.interference;
        }
        for (double& speed : speeds) speed *= left_by_all;
        return speeds;
    }

    void advance() {
        const std::vector<double> speeds = present_speeds();
        double next = std::min(next_tick_, table_ready_);
        for (WorkerId id = 0; id < slots_.size(); ++id) {
            const SimulatedWorker& worker = scenario_.workers[id];
            const Flight* flight = slots_[id].next_to_run();
            for (const double time : {worker.joins_at, worker.lost_at, worker.throttled_from,
                                      worker.throttled_until, flight != nullptr ? flight->arrives : never}) {
                if (time > now_) next = std::min(next, time);
            }
            if (speeds[id] > 0) next = std::min(next, now_ + flight->work / speeds[id]);
            if (!slots_[id].flights.empty()) next = std::min(next, slots_[id].flights.front().returns);
        }
        for (WorkerId id = 0; id < slots_.size(); ++id) {
            if (speeds[id] == 0) continue;
            Flight& flight = *slots_[id].next_to_run();
            if (now_ + flight.work / speeds[id] <= next) {
                flight.ends = next;
                flight.returns = next + scenario_.workers[id].latency / 2 +
                                 (flight.lease.trains ? scenario_.counters_seconds : 0);
                if (scenario_.host_seconds) {
                    host_free_ = std::max(host_free_, flight.returns) + scenario_.host_seconds(flight.lease);
                    flight.returns = host_free_;
                }
            }
            flight.work -= (next - now_) * speeds[id];
        }
        now_ = std::max(now_, next);
    }

    const Scenario& scenario_;
    Scheduler scheduler_;
    std::vector<WorkerSlot> slots_;
    std::mt19937_64 random_;
    History history_;
    std::vector<TileNoise> noise_;
    double table_ready_ = never;
    double now_ = 0, next_tick_ = 0, last_result_ = 0, host_free_ = 0;
};

}  // namespace

History simulate(const Scenario& scenario) {
    return Simulation(scenario).run();
}

}  // namespace equilux::test
