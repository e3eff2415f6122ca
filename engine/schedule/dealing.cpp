// The Scheduler's policy: how much a worker gets when it asks.

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "engine/schedule/scheduler.hpp"

namespace equilux {

namespace {

constexpr double shortest_lease_seconds = 0.002;
constexpr double shortest_training_seconds = 0.01;  // its counters cost the host a few milliseconds
constexpr double much_faster = 2;
constexpr double far_faster = 10;
constexpr double starting_seconds = 0.005;  // what a CPU's busy cores cost a GPU in a short render

}  // namespace

std::optional<Lease> Scheduler::request(WorkerId worker, double now) {
    std::vector<double> rates = working_rates();
    const bool manual = quotas_.in_force(rates);
    if (!manual) leave_out_needless(rates, now);
    if (rates[worker] == 0 || past_deadline(now)) return std::nullopt;
    Member& member = workers_[worker];

    // A full network lowers the measured rates. If spans and rounds grew shallower with them, each sample
    // would cost more bytes and the network would choke, so their depths follow what remote devices claim.
    const auto unhindered = [&](WorkerId id) {
        const WorkerTraits& traits = workers_[id].traits;
        return traits.remote && rates[id] > 0 ? std::max(rates[id], traits.rate) : rates[id];
    };
    double total_rate = 0;
    for (WorkerId id = 0; id < rates.size(); ++id) total_rate += unhindered(id);

    if (!manual && ledger_.available() < ledger_.unclaimed()) repeat_late_training(worker, total_rate, now);
    if (!manual && ledger_.available() == 0) repeat_stragglers(worker, now);
    if (ledger_.available() == 0) return std::nullopt;

    double seconds = lease_seconds(member);
    if (ledger_.covers_image()) seconds = std::min(seconds, deadline_ - now - member.backlog(now));
    if (seconds < shortest_lease_seconds && !member.loans.empty()) return std::nullopt;
    seconds = std::max(seconds, shortest_lease_seconds);
    const auto unclaimed = static_cast<double>(ledger_.unclaimed());
    const double portion =
        manual ? quotas_.allowance(worker, rates, seconds, unclaimed) : fair_portion(worker, rates, now);
    if (portion <= 0) return std::nullopt;

    const double pace = manual ? quotas_.pace(rates) : total_rate;
    Ledger::Appetite appetite{
        .samples = std::min(portion, rates[worker] * seconds),
        .span_limit = member.traits.span_limit,
        .round_depth = round_depth(pace, now),
        .full_lease = member.traits.remote ? unhindered(worker) * lease_seconds(member) : 0};
    appetite.adapting_depth = adapting_depth(pace, now);
    appetite.samples_in_time = (deadline_ - now) * pace;
    // Past the deadline, all that matters is to give every pixel a sample.
    if (now >= deadline_) appetite.depth_limit = 1;
    if (const Ledger::Offer offer = ledger_.offer(appetite); offer.training && !manual) {
        const double training = training_portion(worker, rates, offer.other, now);
        appetite.may_train = training > 0;
        if (appetite.may_train) appetite.samples = std::min(appetite.samples, training);
    }
    const std::optional<SampleRange> sheet = choose_sheet(worker, appetite, rates, now);
    if (sheet && sheet->count() == 0) return std::nullopt;
    Lease lease{next_lease_++, epoch_,
                sheet ? ledger_.claim_from(*sheet, appetite) : ledger_.claim(appetite)};
    if (lease.spans.empty()) return std::nullopt;
    lease.trains = ledger_.trains(lease.spans.front());
    for (const Span& span : lease.spans) lease.samples += ledger_.samples_in(span);
    lease.sheet = sheet.value_or(SampleRange{});
    quotas_.charge(worker, static_cast<double>(lease.samples));
    const double work = work_in(lease, member);
    member.loans.push_back({lease, now, std::max(work / rates[worker], member.traits.latency), work});
    member.sheet = lease.sheet;
    member.last_epoch = epoch_;
    last_lease_ = now;
    return lease;
}

std::optional<SampleRange> Scheduler::choose_sheet(WorkerId worker, const Ledger::Appetite& appetite,
                                                   const std::vector<double>& rates, double now) {
    const Member& member = workers_[worker];
    std::vector<SampleRange> others, peers;
    for (WorkerId other = 0; other < rates.size(); ++other) {
        if (other == worker || rates[other] == 0) continue;
        others.push_back(workers_[other].sheet);
        if (much_faster * rates[other] >= rates[worker]) peers.push_back(workers_[other].sheet);
    }
    const bool manual = quotas_.in_force(rates);
    // A new table may be waiting for the samples that can be dealt now.
    const double slack =
        manual ? quotas_.asked_of(worker, rates) * static_cast<double>(ledger_.available()) / rates[worker]
               : slack_of(worker, rates, ledger_.available(), now);
    return ledger_.choose_sheet(
        appetite, {.own = member.sheet,
                   .others = others,
                   .peers = peers,
                   .photons = std::min(static_cast<double>(member.traits.photon_capacity),
                                       2 * lease_seconds(member) * rates[worker]),
                   .samples = std::min(slack, deadline_ - now - member.backlog(now)) * rates[worker],
                   .must_take = manual || much_faster * rates[worker] >= std::ranges::max(rates)});
}

/// A photon is taken to cost as much as a sample. Over a whole sheet, the work comes to its samples.
double Scheduler::work_in(const Lease& lease, const Member& member) const {
    const auto samples = static_cast<double>(lease.samples),
               pixels = static_cast<double>(ledger_.grid().pixels());
    if (lease.sheet.count() == 0) return samples;
    const double photons = ledger_.photons_of(lease.sheet);
    const double traced = lease.sheet == member.sheet ? 0 : photons * lease.sheet.count();
    return (samples + traced) * pixels / (pixels + photons);
}

/// The far slower workers do not start on a picture that they could shorten by only a moment, all together.
void Scheduler::leave_out_needless(std::vector<double>& rates, double now) const {
    const double least_fast = std::ranges::max(rates) / far_faster;
    double fast = 0, slow = 0;
    for (WorkerId id = 0; id < rates.size(); ++id)
        (rates[id] >= least_fast ? fast : slow) += rates[id] / workers_[id].slowdown(now);
    const auto samples = static_cast<double>(ledger_.unclaimed());
    if (slow == 0 || samples / fast - samples / (fast + slow) > starting_seconds) return;
    for (WorkerId id = 0; id < rates.size(); ++id) {
        if (rates[id] < least_fast && workers_[id].last_epoch != epoch_) rates[id] = 0;
    }
}

/// Long enough that the worker's latency is a small part of it. A deeper tile is hardly more bytes, so longer
/// leases also relieve a full link.
double Scheduler::lease_seconds(const Member& member) const {
    // A local latency that seems long was measured on a busy machine.
    const double longest = (member.traits.remote ? 20 : 2) * policy_.lease_seconds;
    const double latency = std::max(member.traits.latency, member.traits.remote ? link_delay_ : 0);
    return std::clamp(10 * latency, policy_.lease_seconds, longest);
}

/// What the worker can take and still finish with the others. This is what shrinks the last leases.
double Scheduler::fair_portion(WorkerId worker, std::vector<double> rates, double now) const {
    const Member& member = workers_[worker];
    for (WorkerId other = 0; other < rates.size(); ++other) rates[other] /= workers_[other].slowdown(now);
    const double share = rates[worker] / std::reduce(rates.begin(), rates.end());
    const double slack = slack_of(worker, rates, ledger_.unclaimed(), now);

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

/// The next table waits for the last training lease, and each one brings all the counters. So the fastest
/// workers take few and long ones, and a slow worker takes one only if it will be done well before them.
double Scheduler::training_portion(WorkerId worker, const std::vector<double>& rates, bool has_other_work,
                                   double now) const {
    const Member& member = workers_[worker];
    const double slack = slack_of(worker, rates, ledger_.available_training(), now);
    const double shortest = shortest_training_seconds + 2 * member.traits.latency;
    if (much_faster * rates[worker] >= std::ranges::max(rates)) {
        // More than its share, so that no sliver is left to need a lease of its own.
        return rates[worker] * std::max(shortest, 1.1 * slack);
    }
    return slack / 2 >= (has_other_work ? lease_seconds(member) : shortest) ? rates[worker] * slack / 2 : 0;
}

double Scheduler::slack_of(WorkerId worker, const std::vector<double>& rates, std::uint64_t samples,
                           double now) const {
    auto remaining = static_cast<double>(samples);
    for (WorkerId other = 0; other < rates.size(); ++other)
        remaining += workers_[other].backlog(now) * rates[other];
    return remaining / std::reduce(rates.begin(), rates.end()) - workers_[worker].backlog(now);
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

/// Noise is known only after two rounds, and estimates go stale, so adapting takes many small rounds.
std::uint32_t Scheduler::adapting_depth(double total_rate, double now) const {
    constexpr double rounds = 32;
    const double left = (deadline_ - now) * total_rate / static_cast<double>(ledger_.grid().pixels());
    return std::bit_floor(
        static_cast<std::uint32_t>(std::clamp<double>(left / rounds, TileNoise::first_boundary, spp_limit)));
}

/// With nothing left to deal, a worker repeats the lease that it would gain most time on. It also repeats
/// those of much slower workers, if it is idle or needs only a moment: one of them might stall, and a whole
/// render on a GPU can be over before a tick would notice.
void Scheduler::repeat_stragglers(WorkerId worker, double now) {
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

/// With no training left to deal, a worker repeats any that would come back too late: after half of the work
/// that is left to keep the devices busy until the next table.
void Scheduler::repeat_late_training(WorkerId worker, double total_rate, double now) {
    if (ledger_.available_training() > 0) return;
    const Member& asker = workers_[worker];
    const double in_time = static_cast<double>(ledger_.available()) / total_rate / 2;
    for (WorkerId other = 0; other < workers_.size(); ++other) {
        Member& member = workers_[other];
        if (other == worker) continue;
        double theirs = member.backlog(now);
        for (Loan& loan : member.loans | std::views::reverse) {
            const double mine = asker.backlog(now) + asker.traits.latency +
                                static_cast<double>(loan.lease.samples) / asker.rate.value();
            if (loan.lease.trains && !loan.reissued &&
                theirs > std::max(in_time, mine + shortest_training_seconds)) {
                reissue(other, loan);
                return;
            }
            theirs -= loan.seconds * member.slowdown(now);
        }
    }
}

}  // namespace equilux
