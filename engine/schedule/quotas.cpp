#include "engine/schedule/quotas.hpp"

#include <algorithm>
#include <limits>

namespace equilux {

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

Quotas::Quotas(std::vector<Share> shares, std::size_t worker_count)
    : members_(worker_count, {shares.size()}) {
    if (shares.empty()) return;
    Share rest{{}, 1};
    for (Share& share : shares) {
        for (const WorkerId worker : share.workers) members_.at(worker).group = groups_.size();
        rest.fraction -= share.fraction;
        groups_.push_back({std::move(share)});
    }
    for (WorkerId worker = 0; worker < worker_count; ++worker) {
        if (members_[worker].group == groups_.size()) rest.workers.push_back(worker);
    }
    if (rest.fraction < 1e-9) rest.fraction = 0;
    groups_.push_back({std::move(rest)});
}

double Quotas::Group::rate(std::span<const double> rates) const {
    double total = 0;
    for (const WorkerId worker : share.workers) total += rates[worker];
    return total;
}

double Quotas::working_fraction(std::span<const double> rates) const {
    double total = 0;
    for (const Group& group : groups_) total += group.works(rates) ? group.share.fraction : 0;
    return total;
}

bool Quotas::in_force(std::span<const double> rates) const {
    return working_fraction(rates) > 0;
}

double Quotas::allowance(WorkerId worker, std::span<const double> rates, double seconds, double unclaimed) {
    const Group& own = groups_[members_[worker].group];
    if (!own.works(rates)) return 0;
    double hindmost = infinity, samples = unclaimed;
    for (const Group& group : groups_) {
        if (!group.works(rates)) continue;
        hindmost = std::min(hindmost, group.progress);
        samples += group.progress * group.share.fraction;
    }
    // A group that was away starts level with the others, or they would idle while it caught up.
    for (Group& group : groups_) group.progress = std::max(group.progress, hindmost);

    const double stride = pace(rates) * seconds / working_fraction(rates);
    const double finish = samples / working_fraction(rates);
    if (own.progress > hindmost && own.progress >= std::min(hindmost + stride, finish)) return 0;
    if (lead_in_group(worker, rates) > stride) return 0;
    const double fraction = members_[worker].fraction = own.share.fraction * rates[worker] / own.rate(rates);
    return std::max(1.0, fraction * std::min(stride, finish - own.progress));
}

/// Without this, whichever worker asked first would take all of a share that leaves its group half idle.
double Quotas::lead_in_group(WorkerId worker, std::span<const double> rates) {
    // Weighted by speed, so that a very slow worker cannot hold a fast one back.
    const Group& group = groups_[members_[worker].group];
    double mean = 0;
    for (const WorkerId fellow : group.share.workers) mean += members_[fellow].progress * rates[fellow];
    mean /= group.rate(rates);
    for (const WorkerId fellow : group.share.workers) {
        if (rates[fellow] == 0) members_[fellow].progress = mean;
    }
    return members_[worker].progress - mean;
}

void Quotas::charge(WorkerId worker, double samples) {
    if (groups_.empty()) return;
    Group& group = groups_[members_[worker].group];
    if (group.share.fraction > 0) group.progress += samples / group.share.fraction;
    members_[worker].progress += samples / members_[worker].fraction;
}

void Quotas::forget_history() {
    for (Group& group : groups_) group.progress = 0;
    for (Member& member : members_) member.progress = 0;
}

double Quotas::pace(std::span<const double> rates) const {
    double slowest = infinity;
    for (const Group& group : groups_) {
        if (group.works(rates)) slowest = std::min(slowest, group.rate(rates) / group.share.fraction);
    }
    return slowest * working_fraction(rates);
}

double Quotas::asked_of(WorkerId worker, std::span<const double> rates) const {
    const Group& group = groups_[members_[worker].group];
    if (!group.works(rates)) return 0;
    return group.share.fraction / working_fraction(rates) * rates[worker] / group.rate(rates);
}

}  // namespace equilux
