#pragma once

#include <deque>
#include <limits>
#include <optional>
#include <vector>

#include "engine/schedule/ledger.hpp"
#include "engine/schedule/parking.hpp"
#include "engine/schedule/quotas.hpp"
#include "engine/schedule/rate.hpp"

namespace equilux {

struct SchedulePolicy {
    double lease_seconds = 0.05;  ///< Also the length of a launch, which display watchdogs limit.
    double first_round_seconds = 0.5;
    double round_seconds = 1;
    std::uint32_t efficient_depth = 64;  ///< Rounds grow to this many samples even if that takes longer.
    double reissue_seconds = 1;          ///< A lease this late is given to others as well.
    double hang_seconds = 20;            ///< A lease this late, with no sign of progress, ends its worker.
};

struct WorkerTraits {
    double rate = 0;     ///< A first guess in samples per second, or 0 to keep the measured rate.
    double latency = 0;  ///< Seconds that even an empty lease takes.
    std::size_t span_limit = 1;
    bool remote = false;                ///< Its results cross a network.
    std::uint64_t photon_capacity = 0;  ///< How many it can hold for one sheet.
};

/// Decides who renders what. Events and the time go in and decisions come out: there is no clock, thread or
/// device here. Workers pull leases, and must finish them in the order that they got them.
class Scheduler {
public:
    struct Completion {
        std::vector<bool> counted;  ///< For each span: whether to merge it. The first result counts.
        ///< Counters cannot be split, so a lease that trains counts wholly or not at all.
        std::uint64_t samples = 0;
        double started = 0;
    };

    explicit Scheduler(std::size_t worker_count, SchedulePolicy policy = {});

    /// Begins a new picture, and a new epoch.
    void restart(Ledger ledger);
    void set_target(std::uint32_t spp) { ledger_.set_target(spp); }
    void close_training() { ledger_.close_training(); }
    void open_table(bool last, std::uint32_t photons = 0) {
        ledger_.open_table(last);
        ledger_.set_photons(photons);
    }
    void note_noise(std::uint32_t tile, const TileNoise& noise) { ledger_.note_noise(tile, noise); }
    void revoke(const Span& span) { ledger_.revoke(span); }
    /// Stops dealing at that time, once every pixel has a sample.
    void set_deadline(double time) { deadline_ = time; }
    double deadline() const { return deadline_; }
    /// Empty for shares by speed.
    void set_shares(std::vector<Share> shares);

    /// Treats every rate as a guess again, and lets parked workers back.
    void measure_afresh();

    void join(WorkerId worker, WorkerTraits traits);
    /// It gets no more leases, but may finish those it has.
    void leave(WorkerId worker);
    /// It will not finish its leases, so they go to others.
    void lose(WorkerId worker);

    std::optional<Lease> request(WorkerId worker, double now);
    /// The worker has finished part of a lease, so it is slow at worst.
    void note_progress(WorkerId worker, double now) { workers_[worker].last_progress = now; }
    /// The worker has finished its oldest lease, whose result then spent `transit` seconds in the network.
    Completion complete(WorkerId worker, double now, double transit = 0);
    /// To be called every few milliseconds. Returns the workers that it has just lost, as hung.
    std::vector<WorkerId> tick(double now);

    bool finished(double now) const;
    const Ledger& ledger() const { return ledger_; }
    std::uint64_t epoch() const { return epoch_; }
    double rate(WorkerId worker) const { return workers_[worker].rate.value(); }
    /// How many more the workers can take before the deadline.
    double samples_in_time(double now) const;
    /// The fraction of the work that it is meant to get.
    double asked_share(WorkerId worker) const;
    /// The render's speed over what shares by speed would reach.
    double share_efficiency() const;
    std::optional<ParkingVerdict> parked(WorkerId worker) const { return parking_.verdict(worker); }

private:
    struct Loan {
        Lease lease;
        double issued = 0;
        double seconds = 0;  // expected
        double work = 0;  // its samples, with the cost of a sheet's photons put on the lease that traces them
        bool reissued = false;
    };
    struct Member {
        bool joined = false;
        WorkerTraits traits;
        Rate rate;
        std::deque<Loan> loans;
        SampleRange sheet;             // whose photon maps it holds
        std::uint64_t last_epoch = 0;  // in which it took a lease
        double last_completion = -std::numeric_limits<double>::infinity();
        double last_progress = -std::numeric_limits<double>::infinity();

        double front_started() const { return std::max(loans.front().issued, last_completion); }
        double lateness(double now) const { return now - front_started() - loans.front().seconds; }
        /// How many times slower it seems than its rate: a late lease is taken to be as late again.
        double slowdown(double now) const;
        double backlog(double now) const;
        bool stalled() const { return !loans.empty() && loans.front().reissued; }
    };

    std::vector<double> able_rates() const;
    std::vector<double> working_rates() const;
    bool past_deadline(double now) const { return now >= deadline_ && ledger_.covers_image(); }
    void leave_out_needless(std::vector<double>& rates, double now) const;
    std::optional<SampleRange> choose_sheet(WorkerId worker, const Ledger::Appetite& appetite,
                                            const std::vector<double>& rates, double now);
    double work_in(const Lease& lease, const Member& member) const;
    double lease_seconds(const Member& member) const;
    double fair_portion(WorkerId worker, std::vector<double> rates, double now) const;
    double training_portion(WorkerId worker, const std::vector<double>& rates, bool has_other_work,
                            double now) const;
    /// How long the worker would work, after its backlog, for all to finish that many more samples together.
    double slack_of(WorkerId worker, const std::vector<double>& rates, std::uint64_t samples,
                    double now) const;
    std::uint32_t round_depth(double total_rate, double now) const;
    std::uint32_t adapting_depth(double total_rate, double now) const;
    void repeat_stragglers(WorkerId worker, double now);
    void repeat_late_training(WorkerId worker, double total_rate, double now);
    void note_transit(double transit, double lease_seconds);
    void reissue(WorkerId worker, Loan& loan);

    SchedulePolicy policy_;
    std::vector<Member> workers_;
    Ledger ledger_;
    Quotas quotas_;
    Parking parking_;
    std::uint64_t epoch_ = 0;
    std::uint64_t next_lease_ = 1;
    double deadline_ = std::numeric_limits<double>::infinity();
    double link_delay_ = 0;  // of remote results, lately: it grows when they queue for the link
    double last_lease_ = -std::numeric_limits<double>::infinity();
};

}  // namespace equilux
