#include "engine/device/known_answer.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include <fmt/core.h>

#include "engine/device/blocks.hpp"
#include "engine/device/photon_maps.hpp"

namespace equilux {

namespace {

constexpr std::uint64_t steps_allowed_per_probe = 4096;  // an ordinary path takes a few hundred
constexpr std::uint32_t sets_tried_in_the_dark = 16;
constexpr int well_lit_samples = 12;
constexpr int nudges = 32;

std::ptrdiff_t lit_count(const std::vector<HostSample>& samples) {
    return std::ranges::count_if(samples, [](const HostSample& sample) {
        return sample.values[0] + sample.values[1] + sample.values[2] > 0;
    });
}

/// Whether `found` lies in the range, widened by twice its own width and by what rounding always does.
bool is_near(std::uint64_t found, std::uint64_t low, std::uint64_t high) {
    const std::uint64_t margin = 2 * (high - low) + high / 256 + 2;
    return found + margin >= low && found <= high + margin;
}

/// Moves the camera's rays by about `size`, which changes every rounding after them.
kernel::KernelData nudged(kernel::KernelData data, float size, std::minstd_rand& random) {
    for (kernel::float4* row : {&data.corner, &data.forward}) {
        for (float* part : {&row->x, &row->y, &row->z})
            *part += size * (static_cast<float>(random() % 2001) / 1000 - 1);
    }
    return data;
}

/// The same for a camera that moves, whose rays are not in the KernelData.
kernel::Block nudged(kernel::Block block, float size) {
    block.pixel_width *= 1 + size;
    block.pixel_height *= 1 - size;
    return block;
}

bool took_another_way(const HostSample& a, const HostSample& b) {
    const auto agree = [](float x, float y) { return std::abs(x - y) < 0.01F; };
    return a.segments != b.segments || !std::ranges::equal(a.last_direction, b.last_direction, agree);
}

std::string accusation(std::size_t wrong, std::size_t all) {
    return fmt::format("it computes wrongly: {} of {} known samples differ", wrong, all);
}

}  // namespace

KnownAnswer::KnownAnswer(const Job& job, int side, std::shared_ptr<const LearnedTable> table)
    : scene_(job.scene),
      data_(job.kernel_data()),
      table_(std::move(table)),
      has_photons_(job.photons_under(table_.get()).in_each_map > 0) {
    const std::uint64_t step_limit = steps_allowed_per_probe * side * side;
    const auto block_of = [&](std::uint32_t sample) {
        return make_block({side, side}, {0, 0, side, side}, {sample, sample + 1}, job.seed);
    };
    while (!trace(block_ = block_of(0), side > 1 ? step_limit : UINT64_MAX, samples_)) side /= 2;

    // Samples that are all black could not tell a black lease from a good one.
    const std::uint32_t sets = side < tile_side ? sets_tried_in_the_dark : 1;
    for (std::uint32_t sample = 1; sample < sets && lit_count(samples_) < 2 && steps_ < step_limit;
         ++sample) {
        std::vector<HostSample> others;
        if (!trace(block_of(sample), step_limit, others) || lit_count(others) <= lit_count(samples_))
            continue;
        block_ = block_of(sample);
        samples_ = std::move(others);
    }
    // The photons in hand may be those of a set that was passed over.
    if (has_photons_ && traced_ > samples_.size()) trace(block_, UINT64_MAX, samples_);
}

bool KnownAnswer::is_well_lit() const {
    return lit_count(samples_) >= well_lit_samples;
}

KnownAnswer KnownAnswer::under(const Job& job, std::shared_ptr<const LearnedTable> table) const {
    KnownAnswer other = *this;
    other.table_ = std::move(table);
    other.has_photons_ = job.photons_under(other.table_.get()).in_each_map > 0;
    other.samples_.clear();
    other.accepted_.clear();
    return other;
}

void KnownAnswer::work_out() {
    if (samples_.empty()) trace(block_, UINT64_MAX, samples_);
}

kernel::Block KnownAnswer::block(std::size_t slot) const {
    kernel::Block block = with_photons(block_);
    block.slot = static_cast<kernel::uint>(slot);
    return block;
}

void KnownAnswer::check_exact(std::span<const std::uint64_t> slot) const {
    const std::vector<Values> found = values_in(slot);
    std::size_t wrong = 0;
    for (std::size_t probe = 0; probe < found.size(); ++probe)
        wrong += found[probe] == samples_[probe].values ? 0 : 1;
    if (wrong > 0) throw Disagreement(accusation(wrong, found.size()));
}

void KnownAnswer::check_fast(std::span<const std::uint64_t> slot) {
    std::vector<Values> found = values_in(slot);
    if (found == accepted_) return;

    // Each channel is judged by the probes that say something of it, so that a few lit ones count.
    struct Votes {
        std::size_t agreed = 0, excused = 0, wrong = 0;
    };
    std::vector<Votes> channels(scene_.features.channels);
    for (std::size_t probe = 0; probe < found.size(); ++probe) {
        const Values& known = samples_[probe].values;
        const auto agree = [](std::uint64_t a, std::uint64_t b) { return is_near(a, b, b); };
        const bool excused =
            !std::ranges::equal(found[probe], known, agree) && rounding_explains(probe, found[probe]);
        for (std::size_t channel = 0; channel < channels.size(); ++channel) {
            Votes& votes = channels[channel];
            if (!agree(found[probe][channel], known[channel])) {
                ++(excused ? votes.excused : votes.wrong);
            } else if (known[channel] > 0) {
                ++votes.agreed;
            }
        }
    }
    for (const auto [agreed, excused, wrong] : channels) {
        const bool too_few_judged = excused >= 16 && agreed < excused / 16;
        if (16 * wrong <= agreed && !too_few_judged) continue;
        if (accepted_.empty()) throw Disagreement(accusation(wrong + excused, found.size()));
        throw WorkerUnfit(accusation(wrong + excused, found.size()));
    }
    accepted_ = std::move(found);
}

/// False if the block takes more steps than the limit.
bool KnownAnswer::trace(const kernel::Block& block, std::uint64_t step_limit,
                        std::vector<HostSample>& samples) {
    samples.clear();
    if (has_photons_) photons_ = trace_photons_on_host(scene_, data_, with_photons(block), *table_);
    const std::uint64_t before = steps_;
    for (std::size_t probe = 0; probe < std::size_t{block.width} * block.height; ++probe) {
        steps_ += samples.emplace_back(trace(data_, block, probe)).steps;
        ++traced_;
        if (steps_ - before > step_limit) return false;
    }
    return true;
}

HostSample KnownAnswer::trace(const kernel::KernelData& data, const kernel::Block& block,
                              std::size_t probe) const {
    return trace_on_host(scene_, data, with_photons(block), static_cast<int>(probe % block.width),
                         static_cast<int>(probe / block.width), table_.get(), photons_);
}

kernel::Block KnownAnswer::with_photons(kernel::Block block) const {
    if (has_photons_) add_probe_map(block);
    return block;
}

std::vector<KnownAnswer::Values> KnownAnswer::values_in(std::span<const std::uint64_t> slot) const {
    std::vector<Values> values(samples_.size());
    for (std::size_t probe = 0; probe < values.size(); ++probe) {
        const std::size_t place = probe / block_.width * tile_side + probe % block_.width;
        for (std::size_t channel = 0; channel < slot.size() / tile_pixels; ++channel)
            values[probe][channel] = slot[channel * tile_pixels + place];
    }
    return values;
}

/// Coplanar faces, fine textures and chains of mirrors blow rounding errors up. That is what happened if,
/// with other roundings, the host's own path goes another way or its value varies as much.
bool KnownAnswer::rounding_explains(std::size_t probe, const Values& found) const {
    const HostSample& known = samples_[probe];
    Values low = known.values, high = known.values;
    std::minstd_rand random(probe + 1);
    for (int nudge = 0; nudge < nudges; ++nudge) {
        const float size = std::ldexp(2e-7F, nudge % 8);
        const HostSample other = trace(nudged(data_, size, random), nudged(block_, size * nudge / 8), probe);
        bool covered = true;
        for (std::size_t channel = 0; channel < found.size(); ++channel) {
            low[channel] = std::min(low[channel], other.values[channel]);
            high[channel] = std::max(high[channel], other.values[channel]);
            covered = covered && is_near(found[channel], low[channel], high[channel]);
        }
        if (covered || took_another_way(known, other)) return true;
    }
    return false;
}

}  // namespace equilux
