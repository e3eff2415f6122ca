#pragma once

#include <cmath>

namespace equilux {

/// Samples per second, as decayed samples over decayed busy time.
class Rate {
public:
    /// A guess, which the first real lease outweighs.
    explicit Rate(double guess = 1) : samples_(guess * guess_seconds), seconds_(guess_seconds) {}

    void record(double samples, double seconds) {
        const double kept = std::exp(-seconds / memory_seconds);
        samples_ = samples_ * kept + samples;
        seconds_ = seconds_ * kept + seconds;
    }

    double value() const { return samples_ / seconds_; }
    double evidence_seconds() const { return seconds_; }

private:
    static constexpr double guess_seconds = 0.002;
    static constexpr double memory_seconds = 0.15;

    double samples_;
    double seconds_;
};

}  // namespace equilux
