#include "engine/schedule/parking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace equilux {

namespace {

constexpr double settle_seconds = 0.1;  // for the suspect's last leases to drain
constexpr double window_seconds = 0.25;
constexpr double pause_seconds = settle_seconds + window_seconds;
constexpr double retrial_seconds = 30;
constexpr double sentence_seconds = 120;
constexpr double ration = 0.005;
constexpr std::size_t pauses_to_convict = 7;
constexpr double standard_errors_to_convict = 6;
constexpr double gain_worth_parking = 0.005;  // of the others' rate

}  // namespace

void Parking::lease_done(WorkerId worker, double samples, double started, double now) {
    if (!trial_ || started < trial_->window_start) return;
    workers_[worker].samples += samples;
    workers_[worker].seconds += now - started;
}

void Parking::advance(std::span<const double> rates, double now) {
    credit_ = std::min(credit_ + ration * (now - last_advance_.value_or(now)), pause_seconds);
    last_advance_ = now;
    for (Record& worker : workers_) {
        if (now >= worker.next_trial) worker.verdict.reset();
    }
    if (!trial_) {
        start_trial(rates, now);
    } else if (now >= trial_->window_start + window_seconds) {
        close_window(rates, now);
    }
}

void Parking::pardon() {
    interrupt();
    for (Record& worker : workers_) worker = {};
}

bool Parking::holds_back(WorkerId worker) const {
    return workers_[worker].verdict || (trial_ && trial_->suspect == worker && trial_->paused);
}

void Parking::start_trial(std::span<const double> rates, double now) {
    const double fastest = rates.empty() ? 0 : std::ranges::max(rates);
    std::optional<WorkerId> suspect;
    for (WorkerId worker = 0; worker < rates.size(); ++worker) {
        if (rates[worker] == 0 || rates[worker] == fastest || now < workers_[worker].next_trial) continue;
        if (!suspect || rates[worker] < rates[*suspect]) suspect = worker;
    }
    if (!suspect) return;
    const double price = pause_seconds * rates[*suspect] / std::reduce(rates.begin(), rates.end());
    if (price > credit_) return;
    credit_ -= price;
    trial_ = Trial{*suspect};
    open_window(now + settle_seconds);
}

void Parking::open_window(double start) {
    trial_->window_start = start;
    for (Record& worker : workers_) worker.samples = worker.seconds = 0;
}

void Parking::close_window(std::span<const double> rates, double now) {
    Trial& trial = *trial_;
    double others = 0;
    for (WorkerId worker = 0; worker < rates.size(); ++worker) {
        if (worker == trial.suspect || holds_back(worker)) continue;
        const Record& record = workers_[worker];
        others += record.seconds > 0 ? record.samples / record.seconds : rates[worker];
    }
    if (trial.paused) {
        trial.costs.push_back(others - trial.others_beside_it);
    } else {
        trial.others_beside_it = others;
        trial.adds = rates[trial.suspect];
    }
    const bool cleared = trial.paused && trial.costs.back() <= trial.adds;
    if (!cleared && trial.costs.size() < pauses_to_convict) {
        trial.paused = !trial.paused;
        open_window(now + settle_seconds);
        return;
    }
    const auto count = static_cast<double>(trial.costs.size());
    const double mean = std::reduce(trial.costs.begin(), trial.costs.end()) / count;
    double squares = 0;
    for (const double cost : trial.costs) squares += (cost - mean) * (cost - mean);
    Record& suspect = workers_[trial.suspect];
    const double gain = mean - trial.adds;
    if (!cleared && gain > gain_worth_parking * others &&
        gain > standard_errors_to_convict * std::sqrt(squares / (count - 1) / count)) {
        suspect.verdict = ParkingVerdict{trial.adds, mean};
    }
    suspect.next_trial = now + (suspect.verdict ? sentence_seconds : retrial_seconds);
    trial_.reset();
}

}  // namespace equilux
