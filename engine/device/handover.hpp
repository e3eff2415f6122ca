#pragma once

#include "engine/device/backend.hpp"

namespace equilux {

/// Decides whether a device runs a general program or the scene's own, and has them compiled.
class Handover {
public:
    explicit Handover(Device device) : device_(std::move(device)) {}

    /// Takes up a job. Returns the program that a GPU is to run for it now.
    ProgramKind begin(const Job& job, const ProgramKind& own);
    /// Whether a CPU should try its own program, in place of the built-in device.
    bool is_due() const { return is_due_; }
    /// Keeps it on the built-in device for as long as the features stay the same.
    void call_off() {
        is_due_ = false;
        own_entry_.reset();
    }
    /// A general program has worked for so long, at this rate. Returns whether to hand over now.
    bool note_work(double seconds, double samples_per_second);

private:
    bool is_cached(const ProgramKind& kind) const;
    void compile_own(Urgency urgency);
    void provide_general_programs();

    Device device_;
    std::optional<ProgramKind> own_;
    std::optional<CacheEntry> own_entry_;  // while it is awaited
    double worked_seconds_ = 0;            // without it
    double job_samples_ = 0, job_seconds_ = 0;
    bool is_due_ = false, is_ordered_ = false, has_provided_ = false;
    std::future<void> compiler_;
};

}  // namespace equilux
