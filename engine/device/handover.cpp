#include "engine/device/handover.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/background.hpp"

namespace equilux {

namespace {

// A CPU's own program is about a fifth faster, and more among spheres.
constexpr double seconds_before_loading = 0.2;  // which takes a few hundredths
constexpr double seconds_before_compiling = 1;
constexpr double core_seconds_that_repay_a_compile = 60;

}  // namespace

ProgramKind Handover::begin(const Job& job, const ProgramKind& own) {
    job_samples_ = static_cast<double>(job.size.pixels()) * job.spp;
    job_seconds_ = job.seconds;
    const bool is_automatic = device_.kernels == KernelChoice::Auto;
    if (std::exchange(own_, own) != own) {
        own_entry_ = is_automatic ? device_.backend->program_entry(device_, own) : std::nullopt;
        worked_seconds_ = 0;
        is_due_ = is_ordered_ = false;
    }
    provide_general_programs();
    const bool may_be_general = device_.info.type == DeviceType::Gpu && !own.exact && own.piece_rows == 0;
    if (!may_be_general || device_.kernels == KernelChoice::Specialised ||
        (own_entry_ && own_entry_->exists()))
        return own;
    for (const GeneralProgram& general : general_programs()) {
        const ProgramKind kind{.features = own.features, .general = &general};
        if (general.covers(own.features) && (!is_automatic || is_cached(kind))) return kind;
    }
    return own;
}

bool Handover::note_work(double seconds, double samples_per_second) {
    if (!own_entry_ || is_due_) return false;
    worked_seconds_ += seconds;
    const bool on_cpu = device_.info.type == DeviceType::Cpu;
    if (on_cpu && worked_seconds_ < seconds_before_loading) return false;
    if (own_entry_->exists()) return is_due_ = true;
    if (!on_cpu) {
        compile_own(device_.low_priority ? Urgency::Idle : Urgency::Usual);
    } else if (worked_seconds_ > seconds_before_compiling) {
        const double expected = std::min(job_seconds_, job_samples_ / samples_per_second);
        const bool repays = expected * device_.default_units > core_seconds_that_repay_a_compile;
        compile_own(repays && !device_.low_priority ? Urgency::Usual : Urgency::Idle);
    }
    return false;
}

void Handover::provide_general_programs() {
    if (device_.info.type != DeviceType::Gpu || device_.kernels != KernelChoice::Auto ||
        std::exchange(has_provided_, true))
        return;
    std::vector<ProgramKind> missing;
    for (const GeneralProgram& general : general_programs()) {
        if (const ProgramKind kind{.general = &general}; !is_cached(kind)) missing.push_back(kind);
    }
    // The next scene is most likely to be like this one.
    std::ranges::stable_partition(
        missing, [&](const ProgramKind& kind) { return own_ && kind.general->covers(own_->features); });
    if (!missing.empty()) device_.backend->compile_in_background(device_, missing, Urgency::Idle);
}

bool Handover::is_cached(const ProgramKind& kind) const {
    const std::optional<CacheEntry> entry = device_.backend->program_entry(device_, kind);
    return !entry || entry->exists();
}

/// One at a time, or a run of edits would start a compiler for each.
void Handover::compile_own(Urgency urgency) {
    if (!own_ || (compiler_.valid() && !is_ready(compiler_)) || std::exchange(is_ordered_, true)) return;
    compiler_ = device_.backend->compile_in_background(device_, {&*own_, 1}, urgency);
}

}  // namespace equilux
