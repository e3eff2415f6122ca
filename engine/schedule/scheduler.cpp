#include "engine/schedule/scheduler.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace equilux {

namespace {

constexpr double shortest_lease_seconds = 0.002;

double sum(std::span<const double> values) {
    return std::reduce(values.begin(), values.end());
}

}  // namespace

Scheduler::Scheduler(std::size_t worker_count, SchedulePolicy policy)
    : policy_(policy), workers_(worker_count), parking_(worker_count) {}

void Scheduler::restart(Ledger ledger) {
    ledger_ = std::move(ledger);
    ++epoch_;
    deadline_ = std::numeric_limits<double>::infinity();
    quotas_.forget_history();
    parking_.interrupt();
}

void Scheduler::set_shares(std::vector<Share> shares) {
    quotas_ = Quotas(std::move(shares), workers_.size());
    parking_.pardon();
}

void Scheduler::measure_afresh() {
    for (Member& member : workers_) member.rate = Rate(member.rate.value());
    parking_.pardon();
}

void Scheduler::join(WorkerId worker, WorkerTraits traits) {
    Member& member = workers_[worker];
    member.joined = true;
    member.traits = traits;
    if (traits.rate > 0) member.rate = Rate(traits.rate);
    parking_.interrupt();
}

void Scheduler::leave(WorkerId worker) {
    workers_[worker].joined = false;
    // Whoever was parked for its sake may now be all that is left.
    parking_.pardon();
}

void Scheduler::lose(WorkerId worker) {
    reissue(worker);
    workers_[worker].loans.clear();
    leave(worker);
}

std::optional<Lease> Scheduler::request(WorkerId worker, double now) {
    const std::vector<double> rates = working_rates();
    if (rates[worker] == 0 || past_deadline(now)) return std::nullopt;
    Member& member = workers_[worker];
    const bool manual = quotas_.in_force(rates);
    if (ledger_.unclaimed() == 0 && member.loans.empty() && !manual) repeat_a_straggler(worker, now);
    if (ledger_.unclaimed() == 0) return std::nullopt;

    double seconds = lease_seconds(member);
    if (ledger_.covers_image()) seconds = std::min(seconds, deadline_ - now - member.backlog(now));
    if (seconds < shortest_lease_seconds && !member.loans.empty()) return std::nullopt;
    seconds = std::max(seconds, shortest_lease_seconds);
    const auto unclaimed = static_cast<double>(ledger_.unclaimed());
    const double portion =
        manual ? quotas_.allowance(worker, rates, seconds, unclaimed) : fair_portion(worker, rates, now);
    if (portion <= 0) return std::nullopt;

    const Ledger::Appetite appetite{std::min(portion, rates[worker] * seconds), member.traits.span_limit,
                                    round_depth(manual ? quotas_.pace(rates) : sum(rates), now)};
    Lease lease{next_lease_++, epoch_, ledger_.claim(appetite)};
    for (const Span& span : lease.spans) lease.samples += ledger_.samples_in(span);
    const auto samples = static_cast<double>(lease.samples);
    quotas_.charge(worker, samples);
    member.loans.push_back({lease, now, std::max(samples / rates[worker], member.traits.latency)});
    last_lease_ = now;
    return lease;
}

Scheduler::Completion Scheduler::complete(WorkerId worker, double now) {
    Member& member = workers_[worker];
    Completion completion{.started = member.front_started()};
    const Loan loan = std::move(member.loans.front());
    member.loans.pop_front();
    member.last_completion = now;
    const auto samples = static_cast<double>(loan.lease.samples);
    member.rate.record(samples, now - completion.started);
    parking_.lease_done(worker, samples, completion.started, now);

    const bool current = loan.lease.epoch == epoch_;
    for (const Span& span : loan.lease.spans) {
        const bool counted = current && ledger_.commit(span);
        completion.counted.push_back(counted);
        if (counted) completion.samples += ledger_.samples_in(span);
        // Another result covered only part of it, perhaps, and sums cannot be split.
        if (current && !counted && !loan.reissued) ledger_.give_back(span);
    }
    if (current)
        quotas_.charge(worker, static_cast<double>(completion.samples) - (loan.reissued ? 0 : samples));
    return completion;
}

std::vector<WorkerId> Scheduler::tick(double now) {
    std::vector<WorkerId> hung;
    for (WorkerId worker = 0; worker < workers_.size(); ++worker) {
        const Member& member = workers_[worker];
        if (member.loans.empty()) continue;
        const double lateness = member.lateness(now), expected = member.loans.front().seconds;
        if (lateness > policy_.hang_seconds + 20 * expected) {
            lose(worker);
            hung.push_back(worker);
        } else if (lateness > policy_.reissue_seconds + 4 * expected && !member.stalled()) {
            reissue(worker);
            parking_.pardon();
        }
    }
    const std::vector<double> rates = able_rates();
    const bool under_load = now - last_lease_ < 4 * policy_.lease_seconds && ledger_.unclaimed() > 0;
    if (under_load && !quotas_.in_force(rates)) {
        parking_.advance(rates, now);
    } else {
        parking_.interrupt();
    }
    return hung;
}

bool Scheduler::finished(double now) const {
    if (ledger_.uncommitted() == 0) return true;
    // Leases were sized to end at the deadline; one that is much later is not waited for.
    return past_deadline(now) &&
           (now > deadline_ + 2 * policy_.lease_seconds ||
            std::ranges::all_of(workers_, [](const Member& member) { return member.loans.empty(); }));
}

double Scheduler::asked_share(WorkerId worker) const {
    const std::vector<double> rates = working_rates();
    if (rates[worker] == 0) return 0;
    return quotas_.in_force(rates) ? quotas_.asked_of(worker, rates) : rates[worker] / sum(rates);
}

double Scheduler::share_efficiency() const {
    const std::vector<double> rates = working_rates();
    return quotas_.in_force(rates) ? quotas_.pace(rates) / sum(rates) : 1;
}

double Scheduler::Member::backlog(double now) const {
    if (loans.empty()) return 0;
    double seconds = -std::min(now - front_started(), loans.front().seconds);
    for (const Loan& loan : loans) seconds += loan.seconds;
    return seconds;
}

std::vector<double> Scheduler::able_rates() const {
    std::vector<double> rates;
    rates.reserve(workers_.size());
    for (const Member& member : workers_)
        rates.push_back(member.joined && !member.stalled() ? member.rate.value() : 0);
    return rates;
}

std::vector<double> Scheduler::working_rates() const {
    std::vector<double> rates = able_rates();
    for (WorkerId worker = 0; worker < rates.size(); ++worker) {
        if (parking_.holds_back(worker)) rates[worker] = 0;
    }
    return rates;
}

/// Long enough that the worker's latency is a small part of it.
double Scheduler::lease_seconds(const Member& member) const {
    return std::max(policy_.lease_seconds, std::min(10 * member.traits.latency, 10 * policy_.lease_seconds));
}

/// What the worker can take and still finish with the others. This is what shrinks the last leases.
double Scheduler::fair_portion(WorkerId worker, std::span<const double> rates, double now) const {
    const Member& member = workers_[worker];
    auto remaining = static_cast<double>(ledger_.unclaimed());
    for (WorkerId other = 0; other < rates.size(); ++other)
        remaining += workers_[other].backlog(now) * rates[other];
    const double total_rate = sum(rates), share = rates[worker] / total_rate;
    const double slack = remaining / total_rate - member.backlog(now);

    const double smallest = std::min<double>(tile_pixels, static_cast<double>(ledger_.grid().pixels()));
    const bool must_take = rates[worker] == std::ranges::max(rates) && member.loans.empty();
    if (!must_take && slack < member.traits.latency + smallest / rates[worker]) return 0;

    // Half is held back against a wrong estimate, unless nobody else could make up for one.
    const double shortest = std::max(shortest_lease_seconds, 2 * member.traits.latency);
    const double seconds = must_take ? shortest : std::min(shortest, slack - member.traits.latency);
    return rates[worker] * std::max(seconds, slack * std::max(0.5, share));
}

/// Rounds double, so that a picture appears at once, then level off, so that it is even whenever it stops.
std::uint32_t Scheduler::round_depth(double total_rate, double now) const {
    const double per_second = total_rate / static_cast<double>(ledger_.grid().pixels());
    const double doubled = std::max<double>(ledger_.round_end(), 2 * policy_.lease_seconds * per_second);
    const double level = std::max<double>(policy_.efficient_depth, policy_.round_seconds * per_second);
    const double depth = std::min({doubled, level, (deadline_ - now) * per_second});
    return std::bit_floor(static_cast<std::uint32_t>(std::clamp<double>(depth, 1, spp_limit)));
}

/// With nothing left to deal, an idle worker repeats the leases that it would gain most time on.
void Scheduler::repeat_a_straggler(WorkerId worker, double now) {
    const Member& idle = workers_[worker];
    std::optional<WorkerId> straggler;
    double best_gain = shortest_lease_seconds;
    for (WorkerId other = 0; other < workers_.size(); ++other) {
        const Member& member = workers_[other];
        if (member.loans.empty() || member.stalled()) continue;
        double samples = 0;
        for (const Loan& loan : member.loans) samples += loan.lease.epoch == epoch_ ? loan.lease.samples : 0;
        // A lease that is already late is taken to need as long again.
        const double theirs = member.backlog(now) + std::max(0.0, member.lateness(now));
        const double gain = theirs - idle.traits.latency - samples / idle.rate.value();
        if (samples > 0 && gain > best_gain) {
            best_gain = gain;
            straggler = other;
        }
    }
    if (straggler) reissue(*straggler);
}

void Scheduler::reissue(WorkerId worker) {
    for (Loan& loan : workers_[worker].loans) {
        if (std::exchange(loan.reissued, true) || loan.lease.epoch != epoch_) continue;
        for (const Span& span : loan.lease.spans) ledger_.give_back(span);
        quotas_.charge(worker, -static_cast<double>(loan.lease.samples));
    }
}

}  // namespace equilux
