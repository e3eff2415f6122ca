#include <algorithm>
#include <cmath>

#include "tests/schedule/simulation.hpp"

namespace equilux::test {

namespace {

double work_per_spp(const Scenario& scenario) {
    double work = 0;
    for (std::uint32_t tile = 0; tile < scenario.size.count(); ++tile)
        work += scenario.cost(scenario.size.rect(tile)) * static_cast<double>(scenario.size.pixels(tile));
    return work;
}

double samples_between(const FinishedLease& lease, double from, double until) {
    const double overlap = std::min(lease.end, until) - std::max(lease.start, from);
    return overlap > 0 ? static_cast<double>(lease.counted_samples) * overlap / (lease.end - lease.start) : 0;
}

}  // namespace

double SimulatedWorker::speed_at(double time) const {
    if (time < joins_at || time >= lost_at) return 0;
    return time >= throttled_from && time < throttled_until ? speed * throttle : speed;
}

void Scenario::size_for(double seconds) {
    double speed = 0;
    for (const SimulatedWorker& worker : workers) speed += worker.speed;
    spp = static_cast<std::uint32_t>(
        std::clamp<double>(std::ceil(seconds * speed / work_per_spp(*this)), 1, spp_limit));
}

double Scenario::ideal_seconds(double bad_luck) const {
    std::vector changes{never};
    for (const SimulatedWorker& worker : workers) {
        changes.insert(changes.end(),
                       {worker.joins_at, worker.lost_at, worker.throttled_from, worker.throttled_until});
    }
    std::ranges::sort(changes);
    double now = 0, work = spp * work_per_spp(*this) + bad_luck;
    for (const double change : changes) {
        double speed = 0;
        for (const SimulatedWorker& worker : workers) speed += worker.speed_at(now);
        if (speed > 0 && now + work / speed <= change) return now + work / speed;
        if (change == never) break;
        work -= speed * (change - now);
        now = change;
    }
    return never;
}

std::uint32_t History::spp(std::uint32_t tile) const {
    std::uint32_t total = 0;
    for (const SampleRange range : merged[tile]) total += range.count();
    return total;
}

bool History::counted_once(std::uint32_t spp) const {
    return std::ranges::all_of(merged, [&](std::vector<SampleRange> ranges) {
        std::ranges::sort(ranges, {}, &SampleRange::first);
        std::uint32_t next = 0;
        for (const SampleRange range : ranges) {
            if (range.first != next) return false;
            next = range.end;
        }
        return next == spp;
    });
}

double History::samples(WorkerId worker, double from, double until) const {
    double total = 0;
    for (const FinishedLease& lease : leases)
        total += lease.worker == worker ? samples_between(lease, from, until) : 0;
    return total;
}

double History::total_samples(double from, double until) const {
    double total = 0;
    for (const FinishedLease& lease : leases) total += samples_between(lease, from, until);
    return total;
}

double History::share(WorkerId worker, double from, double until) const {
    return samples(worker, from, until) / total_samples(from, until);
}

}  // namespace equilux::test
