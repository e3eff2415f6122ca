#include "engine/render/footprint.hpp"

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/base/memory.hpp"

namespace equilux {

void require_memory_for(TileGrid size, int channels) {
    const std::uint64_t bytes_per_pixel = 16 * channels;  // the sums, a snapshot, and a file being made of it
    const std::uint64_t needed = std::uint64_t{size.count()} * tile_pixels * bytes_per_pixel;
    if (const std::uint64_t available = available_memory(); needed > available) {
        throw InputError(
            fmt::format("--size: {}x{} needs {} MiB, over the limit of the memory available, {} MiB",
                        size.width, size.height, needed >> 20, available >> 20));
    }
}

}  // namespace equilux
