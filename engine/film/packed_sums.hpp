#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "engine/base/bytes.hpp"

// Sums seldom fill half of their 64 bits. So each plane of tile_pixels sums is stored as one byte, the number
// of bytes that its largest needs, and then that many low bytes of each sum.

namespace equilux {

void put_sums(ByteWriter& writer, std::span<const std::uint64_t> sums);
/// Fills `sums`, or throws MalformedBytes.
void get_sums(ByteReader& reader, std::span<std::uint64_t> sums);

// Training counters are mostly 0, so they are stored as pairs of LEB128 numbers: how many zeros to skip, and
// the counter that follows them. The last pair skips to the end, and has a counter of 0.

std::string pack_counters(std::span<const std::uint64_t> counters);
/// Throws MalformedBytes unless they are as many as the totals.
void add_packed_counters(std::string_view packed, std::span<std::uint64_t> totals);
void add_counters(std::span<const std::uint64_t> counters, std::span<std::uint64_t> totals);

}  // namespace equilux
