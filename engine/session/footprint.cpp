#include "engine/session/footprint.hpp"

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/system/memory.hpp"

namespace equilux {

namespace {

// In bytes for each channel of a pixel.
constexpr std::uint64_t film_bytes = 8;
constexpr std::uint64_t finishing_bytes = 8;  // a snapshot in floats, and a file being made of it

// Asking the system takes longer than making so small a film.
constexpr std::uint64_t too_small_to_check = 8 << 20;

std::uint64_t values_in(TileGrid size, int channels) {
    return std::uint64_t{size.count()} * tile_pixels * channels;
}

/// Returns the bytes that are still to be taken.
std::uint64_t require(TileGrid size, int channels, std::uint64_t bytes_held) {
    const std::uint64_t needed = picture_bytes(size, channels), held = values_in(size, channels) * bytes_held;
    if (needed < too_small_to_check) return needed - held;
    if (const std::uint64_t available = os::available_memory(); needed - held > available) {
        throw InputError(
            fmt::format("--size: {}x{} needs {} MiB, over the limit of the memory available, {} MiB",
                        size.width, size.height, needed >> 20, (available + held) >> 20));
    }
    return needed - held;
}

}  // namespace

std::uint64_t picture_bytes(TileGrid size, int channels) {
    return values_in(size, channels) * (film_bytes + finishing_bytes);
}

void require_memory_for(TileGrid size, int channels) {
    require(size, channels, 0);
}

std::uint64_t pictures_that_fit(TileGrid size, int channels) {
    return os::available_memory() / picture_bytes(size, channels);
}

MemoryReserve reserve_finishing_memory(TileGrid size, int channels) {
    return MemoryReserve(new std::byte[require(size, channels, film_bytes)]);
}

}  // namespace equilux
