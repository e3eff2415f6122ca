#include "engine/film/packed_sums.hpp"

#include <algorithm>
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

void put_number(std::string& bytes, std::uint64_t number) {
    for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
    bytes += static_cast<char>(number);
}

std::uint64_t take_number(ByteReader& reader) {
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const std::uint64_t byte = reader.take<std::uint8_t>();
        number |= (byte & 127) << shift;
        if (byte < 128) return number;
    }
    throw MalformedBytes("a counter is wider than 64 bits");
}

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

std::string pack_counters(std::span<const std::uint64_t> counters) {
    std::string bytes;
    for (auto at = counters.begin();; ++at) {
        const auto next = std::find_if(at, counters.end(), std::identity{});
        put_number(bytes, next - at);
        at = next;
        put_number(bytes, at == counters.end() ? 0 : *at);
        if (at == counters.end()) return bytes;
    }
}

void add_packed_counters(std::string_view packed, std::span<std::uint64_t> totals) {
    for (ByteReader reader(packed);;) {
        const std::uint64_t zeros = take_number(reader), counter = take_number(reader);
        if (counter == 0 && zeros == totals.size()) return;
        if (counter == 0 || zeros >= totals.size()) throw MalformedBytes("the number of counters is wrong");
        totals[zeros] += counter;
        totals = totals.subspan(zeros + 1);
    }
}

void add_counters(std::span<const std::uint64_t> counters, std::span<std::uint64_t> totals) {
    std::transform(counters.begin(), counters.end(), totals.begin(), totals.begin(), std::plus{});
}

}  // namespace equilux
