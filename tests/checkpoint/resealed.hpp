#pragma once

#include <xxhash.h>

#include "engine/base/bytes.hpp"

namespace equilux::test {

inline constexpr std::size_t first_record = 12;

/// Mends the checksums, as docs/checkpoints.md defines them, so that the checks behind them run.
inline std::string resealed(std::string bytes) {
    std::uint64_t checksum = 0;
    for (std::size_t at = first_record; at + 4 <= bytes.size();) {
        const std::size_t length = ByteReader(std::string_view(bytes).substr(at)).take<std::uint32_t>();
        if (at + length + 12 > bytes.size()) break;
        checksum = XXH3_64bits_withSeed(&bytes[at + 4], length, checksum);
        bytes.replace(at + 4 + length, 8, ByteWriter().put(checksum).bytes);
        at += length + 12;
    }
    return bytes;
}

}  // namespace equilux::test
