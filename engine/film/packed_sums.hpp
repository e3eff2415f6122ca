#pragma once

#include <cstdint>
#include <span>

#include "engine/base/bytes.hpp"

// Sums seldom fill half of their 64 bits. So each plane of tile_pixels sums is stored as one byte, the number
// of bytes that its largest needs, and then that many low bytes of each sum.

namespace equilux {

void put_sums(ByteWriter& writer, std::span<const std::uint64_t> sums);
/// Fills `sums`, or throws MalformedBytes.
void get_sums(ByteReader& reader, std::span<std::uint64_t> sums);

}  // namespace equilux
