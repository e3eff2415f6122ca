#include "engine/device/kernel_runner.hpp"

#include <algorithm>
#include <cstring>

#include "engine/base/parallel.hpp"

namespace equilux {

std::size_t LaunchPhotons::count() const {
    std::size_t total = 0;
    for (const kernel::Block& map : maps) total += std::size_t{map.sample_count} * map.photon_count;
    return total;
}

std::size_t LaunchPhotons::bytes() const {
    return (kernel::PHOTON_TALLY_WORDS + count() * kernel::PHOTON_WORDS) * sizeof(kernel::uint);
}

LaunchResult KernelRunner::wait(const std::function<void()>& on_pause) {
    const std::size_t flight = collected_++ % Worker::leases_in_flight;
    for (kernel::uint samples_before = 0;; resume(flight)) {
        const LaunchResult result = await(flight);
        // A pause with nothing done is a fault, which the count of samples will show.
        if (result.tally.paused == 0 || result.tally.samples == samples_before) return result;
        samples_before = result.tally.samples;
        on_pause();
    }
}

kernel::uint step_budget(const Device& device) {
    // A few tenths of a second. A GPU that also draws the desktop should be let go much sooner.
    if (device.info.type == DeviceType::Cpu) return 1 << 23;
    return device.low_priority ? 1 << 15 : 1 << 18;
}

int paths_per_item_for(const Device& device, double steps_per_sample) {
    constexpr double margin = 4;  // the paths that remain are the long ones
    return static_cast<int>(
        std::clamp<double>(step_budget(device) / (margin * (steps_per_sample + 1)), 1, most_paths_per_item));
}

std::size_t result_bytes(std::size_t slots, int channels) {
    return kernel::TALLY_BYTES +
           slots * (sizeof(std::uint64_t) * channels * kernel::TILE_PIXELS + sizeof(kernel::SlotCounts));
}

LaunchResult read_results(const void* results, std::size_t slots, int channels) {
    LaunchResult result{};
    std::memcpy(&result.tally, results, sizeof result.tally);
    constexpr std::size_t tally_words = kernel::TALLY_BYTES / sizeof(std::uint64_t);
    result.sums = {static_cast<const std::uint64_t*>(results) + tally_words,
                   slots * channels * kernel::TILE_PIXELS};
    result.counts = {reinterpret_cast<const kernel::SlotCounts*>(result.sums.data() + result.sums.size()),
                     slots};
    return result;
}

void check_tally(const LaunchResult& result) {
    kernel::uint samples = 0;
    for (const kernel::Block& block : result.blocks)
        samples += block.width * block.height * block.sample_count;
    if (result.tally.samples != samples)
        throw WorkerUnfit("it computes wrongly: it left out some of a launch's samples");
    if (result.tally.photons != result.photon_count)
        throw WorkerUnfit("it computes wrongly: it left out some of a launch's light paths");
    std::atomic<std::uint64_t> halves = 0;
    const std::size_t parts = std::max<std::size_t>(threads_for_sums(result.sums.size()), 1);
    visit_in_parallel(parts, parts, [&](std::size_t part) {
        const std::size_t first = result.sums.size() * part / parts,
                          end = result.sums.size() * (part + 1) / parts;
        std::uint64_t own = 0;
        for (const std::uint64_t sum : result.sums.subspan(first, end - first)) own += sum + (sum >> 32);
        halves += own;
    });
    std::uint64_t checksum = halves;
    for (const kernel::SlotCounts& counts : result.counts) {
        checksum += std::uint64_t{counts.capped} + counts.nan;
        for (const kernel::uint segments : counts.segments) checksum += segments;
    }
    if (result.tally.checksum != static_cast<kernel::uint>(checksum))
        throw WorkerUnfit("its results were corrupt: their checksum is wrong");
}

}  // namespace equilux
