#include "engine/schedule/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace equilux {

namespace {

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
    for (Member& member : workers_) member.sheet = {};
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
    member.sheet = {};
    if (traits.rate > 0) member.rate = Rate(traits.rate);
    parking_.interrupt();
}

void Scheduler::leave(WorkerId worker) {
    // Whoever was parked for its sake may now be all that is left.
    if (std::exchange(workers_[worker].joined, false)) parking_.pardon();
}

void Scheduler::lose(WorkerId worker) {
    for (Loan& loan : workers_[worker].loans) reissue(worker, loan);
    workers_[worker].loans.clear();
    leave(worker);
}

Scheduler::Completion Scheduler::complete(WorkerId worker, double now, double transit) {
    Member& member = workers_[worker];
    Completion completion{.started = member.front_started()};
    const Loan loan = std::move(member.loans.front());
    member.loans.pop_front();
    member.last_completion = now;
    const auto samples = static_cast<double>(loan.lease.samples);
    member.rate.record(loan.work, now - completion.started);
    parking_.lease_done(worker, loan.work, completion.started, now);

    if (member.traits.remote) note_transit(transit, now - completion.started);

    const bool current = loan.lease.epoch == epoch_;
    const auto may_train = [&](const Span& span) { return ledger_.trains(span) && ledger_.is_missing(span); };
    const bool usable = current && (!loan.lease.trains || std::ranges::all_of(loan.lease.spans, may_train));
    for (const Span& span : loan.lease.spans) {
        const bool counted = usable && ledger_.commit(span);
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
        Member& member = workers_[worker];
        if (member.loans.empty()) continue;
        const double lateness = member.lateness(now), expected = member.loans.front().seconds;
        if (std::min(lateness, now - member.last_progress) > policy_.hang_seconds + 20 * expected) {
            lose(worker);
            hung.push_back(worker);
        } else if (lateness > policy_.reissue_seconds + 4 * expected && !member.stalled()) {
            for (Loan& loan : member.loans) reissue(worker, loan);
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
           (now > deadline_ + 2 * (policy_.lease_seconds + std::min(link_delay_, 1.0)) ||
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

double Scheduler::Member::slowdown(double now) const {
    return loans.empty() ? 1 : 1 + 2 * std::max(0.0, lateness(now)) / loans.front().seconds;
}

double Scheduler::Member::backlog(double now) const {
    if (loans.empty()) return 0;
    double seconds = 0;
    for (const Loan& loan : loans) seconds += loan.seconds;
    return seconds * slowdown(now) - (now - front_started());
}

std::vector<double> Scheduler::able_rates() const {
    std::vector<double> rates;
    rates.reserve(workers_.size());
    for (const Member& member : workers_)
        rates.push_back(member.joined && !member.stalled() ? member.rate.value() : 0);
    return rates;
}

double Scheduler::samples_in_time(double now) const {
    const std::vector<double> rates = working_rates();
    return (deadline_ - now) * std::reduce(rates.begin(), rates.end());
}

std::vector<double> Scheduler::working_rates() const {
    std::vector<double> rates = able_rates();
    for (WorkerId worker = 0; worker < rates.size(); ++worker) {
        if (parking_.holds_back(worker)) rates[worker] = 0;
    }
    return rates;
}

/// It rises at once, since a full link wastes every device, and falls over seconds.
void Scheduler::note_transit(double transit, double lease_seconds) {
    constexpr double memory_seconds = 4;
    const double weight = lease_seconds / static_cast<double>(workers_.size()) / memory_seconds;
    link_delay_ += (transit - link_delay_) * (transit > link_delay_ ? 0.25 : -std::expm1(-weight));
}

void Scheduler::reissue(WorkerId worker, Loan& loan) {
    if (std::exchange(loan.reissued, true) || loan.lease.epoch != epoch_) return;
    for (const Span& span : loan.lease.spans) ledger_.give_back(span);
    quotas_.charge(worker, -static_cast<double>(loan.lease.samples));
}

}  // namespace equilux
