#pragma once

#include <span>
#include <vector>

#include "engine/schedule/lease.hpp"

namespace equilux {

/// A fixed fraction of the samples, which its workers split among themselves by speed.
struct Share {
    std::vector<WorkerId> workers;
    double fraction = 0;

    friend bool operator==(const Share&, const Share&) = default;
};

/// The manual ratio: work goes to whoever is furthest below its quota, so a fast device idles.
/// `rates` always has one entry per worker, and 0 for those that cannot work now; the others inherit
/// their quota in proportion.
class Quotas {
public:
    Quotas() = default;
    /// The workers that no share names split what the fractions leave.
    Quotas(std::vector<Share> shares, std::size_t worker_count);

    /// Whether shares are set and some worker that has one can work.
    bool in_force(std::span<const double> rates) const;

    /// The most that `worker` may take now, in a lease of about `seconds`; 0 if it must wait.
    double allowance(WorkerId worker, std::span<const double> rates, double seconds, double unclaimed);
    /// Counts samples handed to `worker`, or taken back if negative.
    void charge(WorkerId worker, double samples);
    void forget_history();

    /// The samples per second of the whole render: that of the share that takes longest.
    double pace(std::span<const double> rates) const;
    double asked_of(WorkerId worker, std::span<const double> rates) const;

private:
    struct Group {
        Share share;
        double progress = 0;  // its samples over its fraction: equal for all when the ratio is exact

        double rate(std::span<const double> rates) const;
        bool works(std::span<const double> rates) const { return share.fraction > 0 && rate(rates) > 0; }
    };

    struct Member {
        std::size_t group = 0;
        double fraction = 1;  // its part of its group's, when it last took a lease
        double progress = 0;
    };

    double lead_in_group(WorkerId worker, std::span<const double> rates);
    double working_fraction(std::span<const double> rates) const;

    std::vector<Group> groups_;
    std::vector<Member> members_;
};

}  // namespace equilux
