#include "engine/io/isolated.hpp"

#include <array>
#include <cstdint>
#include <utility>

namespace equilux {

std::span<const os::Task> isolated_decoders() {
    static const std::array all{draco_decoder};
    return all;
}

std::string decode_isolated(const Import& import, std::string_view what, const os::Task& decoder,
                            std::string_view input, std::size_t unpacked_size) {
    using enum os::TaskResult::Ending;
    const std::uint64_t seconds = 5 + unpacked_size / 100'000, memory = 2 * import.expansion_limit();
    os::TaskResult result = os::run_confined(decoder, input, {seconds, memory});
    if (result.ending == OutOfTime)
        import.fail("damaged {}: it was not decoded within the limit of {} s", what, seconds);
    if (result.ending == Crashed) import.fail("damaged {}: its decoder broke down", what);
    if (result.ending == OutOfMemory) {
        import.fail(
            "the {} needs more memory than is available, or than the limit of {} MiB for a file of its size",
            what, memory >> 20U);
    }
    if (result.ending != Returned) import.fail("damaged or truncated {}: {}", what, result.bytes);
    return std::move(result.bytes);
}

}  // namespace equilux
