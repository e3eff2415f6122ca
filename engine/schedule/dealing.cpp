// The Scheduler's policy: how much a worker gets when it asks.

#include <algorithm>
#include <bit>

#include "engine/schedule/scheduler.hpp"

namespace equilux {

namespace {

constexpr double shortest_lease_seconds = 0.002;

}  // namespace

std::optional<Lease> Scheduler::request(WorkerId worker, double now) {
    const std::vector<double> rates = working_rates();
    if (rates[worker] == 0 || past_deadline(now)) return std::nullopt;
    Member& member = workers_[worker];
    const bool manual = quotas_.in_force(rates);
    if (ledger_.unclaimed() == 0 && !manual) repeat_stragglers(worker, now);
    if (ledger_.unclaimed() == 0) return std::nullopt;

    double seconds = lease_seconds(member);
    if (ledger_.covers_image()) seconds = std::min(seconds, deadline_ - now - member.backlog(now));
    if (seconds < shortest_lease_seconds && !member.loans.empty()) return std::nullopt;
    seconds = std::max(seconds, shortest_lease_seconds);
    const auto unclaimed = static_cast<double>(ledger_.unclaimed());
    const double portion =
        manual ? quotas_.allowance(worker, rates, seconds, unclaimed) : fair_portion(worker, rates, now);
    if (portion <= 0) return std::nullopt;

    // A full network lowers the measured rates. If spans and rounds grew shallower with them, each sample
    // would cost more bytes and the network would choke, so their depths follow what remote devices claim.
    const auto unhindered = [&](WorkerId id) {
        const WorkerTraits& traits = workers_[id].traits;
        return traits.remote && rates[id] > 0 ? std::max(rates[id], traits.rate) : rates[id];
    };
    double total_rate = 0;
    for (WorkerId id = 0; id < rates.size(); ++id) total_rate += unhindered(id);
    const Ledger::Appetite appetite{std::min(portion, rates[worker] * seconds), member.traits.span_limit,
                                    round_depth(manual ? quotas_.pace(rates) : total_rate, now),
                                    member.traits.remote ? unhindered(worker) * lease_seconds(member) : 0};
    Lease lease{next_lease_++, epoch_, ledger_.claim(appetite)};
    for (const Span& span : lease.spans) lease.samples += ledger_.samples_in(span);
    const auto samples = static_cast<double>(lease.samples);
    quotas_.charge(worker, samples);
    member.loans.push_back({lease, now, std::max(samples / rates[worker], member.traits.latency)});
    last_lease_ = now;
    return lease;
}

/// Long enough that the worker's latency is a small part of it.
double Scheduler::lease_seconds(const Member& member) const {
    // A local latency that seems long was measured on a busy machine.
    const double longest = (member.traits.remote ? 10 : 2) * policy_.lease_seconds;
    return std::clamp(10 * member.traits.latency, policy_.lease_seconds, longest);
}

/// What the worker can take and still finish with the others. This is what shrinks the last leases.
double Scheduler::fair_portion(WorkerId worker, std::vector<double> rates, double now) const {
    const Member& member = workers_[worker];
    auto remaining = static_cast<double>(ledger_.unclaimed());
    double total_rate = 0;
    for (WorkerId other = 0; other < rates.size(); ++other) {
        rates[other] /= workers_[other].slowdown(now);
        remaining += workers_[other].backlog(now) * rates[other];
        total_rate += rates[other];
    }
    const double share = rates[worker] / total_rate;
    const double slack = remaining / total_rate - member.backlog(now);

    const double smallest = std::min<double>(tile_pixels, static_cast<double>(ledger_.grid().pixels()));
    const bool fastest = rates[worker] == std::ranges::max(rates);
    const bool must_take = fastest && (member.loans.empty() || slack > 0);
    if (!must_take && slack < member.traits.latency + smallest / rates[worker]) return 0;

    // Half is held back against a wrong estimate, unless nobody else could make up for one.
    const double shortest = std::max(shortest_lease_seconds, 2 * member.traits.latency);
    const double seconds = must_take ? shortest : std::min(shortest, slack - member.traits.latency);
    // A rate is trusted only for about as long as it has been measured.
    const double trusted = fastest ? slack : 2 * member.rate.evidence_seconds() + 10 * member.traits.latency;
    return rates[worker] * std::max(seconds, std::min(trusted, slack * std::max(0.5, share)));
}

/// Rounds double, so that a picture appears at once, then level off, so that it is even whenever it stops.
std::uint32_t Scheduler::round_depth(double total_rate, double now) const {
    const double per_second = total_rate / static_cast<double>(ledger_.grid().pixels());
    const double doubled = std::max<double>(ledger_.round_end(), policy_.first_round_seconds * per_second);
    const double level = std::max<double>(policy_.efficient_depth, policy_.round_seconds * per_second);
    // A shallow round costs the host as much to merge as a deep one, so the last may be left unfinished.
    const double last = std::max(0.7 * (deadline_ - now) * per_second, ledger_.round_end() / 4.0);
    const double depth = std::min({doubled, level, last});
    return std::bit_floor(static_cast<std::uint32_t>(std::clamp<double>(depth, 1, spp_limit)));
}

/// With nothing left to deal, a worker repeats the lease that it would gain most time on. It also repeats
/// those of much slower workers, if it is idle or needs only a moment: one of them might stall, and a whole
/// render on a GPU can be over before a tick would notice.
void Scheduler::repeat_stragglers(WorkerId worker, double now) {
    constexpr double much_faster = 2;
    const Member& asker = workers_[worker];
    const double rate = asker.rate.value();
    std::optional<std::pair<WorkerId, Loan*>> best;
    double best_gain = shortest_lease_seconds;
    for (WorkerId other = 0; other < workers_.size(); ++other) {
        Member& member = workers_[other];
        Loan* last = nullptr;
        for (Loan& loan : member.loans) {
            if (loan.lease.epoch != epoch_ || loan.reissued) continue;
            const bool trifle = static_cast<double>(loan.lease.samples) < rate * shortest_lease_seconds;
            if ((trifle || asker.loans.empty()) && rate > much_faster * member.rate.value())
                reissue(other, loan);
            if (!loan.reissued) last = &loan;
        }
        if (last == nullptr || !asker.loans.empty()) continue;
        const double behind_it = last == &member.loans.back() ? 0 : member.loans.back().seconds;
        const double theirs = member.backlog(now) - behind_it * member.slowdown(now);
        const double gain = theirs - asker.traits.latency - static_cast<double>(last->lease.samples) / rate;
        if (gain > best_gain) {
            best_gain = gain;
            best = {other, last};
        }
    }
    if (best) reissue(best->first, *best->second);
}

}  // namespace equilux
