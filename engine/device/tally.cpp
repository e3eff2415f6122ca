#include "engine/device/tally.hpp"

namespace equilux {

void check_tally(const LaunchResult& result) {
    kernel::uint samples = 0;
    for (const kernel::Block& block : result.blocks)
        samples += block.width * block.height * block.sample_count;
    if (result.tally.samples != samples)
        throw WorkerUnfit("it computes wrongly: it left out some of a launch's samples");
    std::uint64_t low_halves = 0, high_halves = 0;
    for (const std::uint64_t sum : result.sums) {
        low_halves += sum;
        high_halves += sum >> 32;
    }
    for (const kernel::SlotCounts& counts : result.counts) {
        low_halves += std::uint64_t{counts.capped} + counts.nan;
        for (const kernel::uint segments : counts.segments) low_halves += segments;
    }
    if (result.tally.checksum != static_cast<kernel::uint>(low_halves + high_halves))
        throw WorkerUnfit("its results were corrupt: their checksum is wrong");
}

}  // namespace equilux
