#include "engine/film/packed_sums.hpp"

#include <array>
#include <cstring>
#include <functional>
#include <numeric>

#include "engine/schedule/tiles.hpp"

namespace equilux {

namespace {

constexpr std::size_t word = sizeof(std::uint64_t);

/// Whole words are copied, overlapping, which is much quicker than copying a varying number of bytes.
using PlaneBytes = std::array<char, word * tile_pixels>;

}  // namespace

void put_sums(ByteWriter& writer, std::span<const std::uint64_t> sums) {
    PlaneBytes packed;
    for (; !sums.empty(); sums = sums.subspan(tile_pixels)) {
        const std::uint64_t bits =
            std::reduce(sums.begin(), sums.begin() + tile_pixels, std::uint64_t{0}, std::bit_or{});
        const std::size_t width = (std::bit_width(bits) + 7) / 8;
        for (std::size_t i = 0; i < tile_pixels; ++i) std::memcpy(&packed[i * width], &sums[i], word);
        writer.put(static_cast<std::uint8_t>(width));
        writer.bytes.append(packed.data(), width * tile_pixels);
    }
}

void get_sums(ByteReader& reader, std::span<std::uint64_t> sums) {
    PlaneBytes packed{};
    for (; !sums.empty(); sums = sums.subspan(tile_pixels)) {
        const std::size_t width = reader.take<std::uint8_t>();
        if (width > word) throw MalformedBytes("a sum is wider than 64 bits");
        reader.take_bytes(tile_pixels * width).copy(packed.data(), packed.size());
        const std::uint64_t mask = width == word ? UINT64_MAX : (std::uint64_t{1} << (8 * width)) - 1;
        for (std::size_t i = 0; i < tile_pixels; ++i) {
            std::memcpy(&sums[i], &packed[i * width], word);
            sums[i] &= mask;
        }
    }
}

}  // namespace equilux
