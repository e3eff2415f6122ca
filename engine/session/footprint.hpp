#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/schedule/tiles.hpp"

namespace equilux {

/// What a film of that size takes, with the picture that is made of it.
std::uint64_t picture_bytes(TileGrid size, int channels);

/// Throws InputError if a film of that size, and the picture that is made of it, would not fit in memory.
void require_memory_for(TileGrid size, int channels = 3);

/// How many more such films and pictures would fit.
std::uint64_t pictures_that_fit(TileGrid size, int channels);

/// Address space that is set aside and never touched, so that it costs no real memory.
using MemoryReserve = std::unique_ptr<std::byte[]>;  // NOLINT(*-avoid-c-arrays)

/// Sets aside what it takes to make a picture of an existing film and write it. Throws InputError if that is
/// no longer there, as when the OpenCL runtimes have taken it.
MemoryReserve reserve_finishing_memory(TileGrid size, int channels);

}  // namespace equilux
