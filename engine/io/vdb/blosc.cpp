#include "engine/io/vdb/blosc.hpp"

#include <algorithm>
#include <cstdint>

#include "engine/base/bytes.hpp"
#include "engine/base/error.hpp"

// This is all of Blosc and LZ4 that OpenVDB uses, and is less than it would take to ship their libraries.

namespace equilux::vdb {

namespace {

struct BloscHeader {
    std::uint8_t version, codec_version, flags, item_size;
    std::uint32_t size, block_size, packed_size;

    bool is_shuffled() const { return (flags & 0x01U) != 0; }
    bool is_plain_copy() const { return (flags & 0x02U) != 0; }
    bool is_shuffled_by_bits() const { return (flags & 0x04U) != 0; }
    bool is_lz4() const { return flags >> 5U == 1; }
    /// A block that is large enough has a stream for each byte of its items.
    std::size_t streams_in(std::size_t bytes) const {
        const bool may_split = (flags & 0x10U) == 0 && item_size <= 16 && bytes == block_size;
        return may_split && bytes / item_size >= 128 ? item_size : 1;
    }
};

void require_sound_chunk(bool is_sound) {
    if (!is_sound) throw MalformedBytes("a Blosc chunk cannot be unpacked");
}

/// Four bits of a token. At their greatest, bytes are added until one is not at its own.
std::size_t lz4_length(std::size_t length, ByteReader& stream) {
    for (bool goes_on = length == 15; goes_on;) {
        const auto more = stream.take<std::uint8_t>();
        length += more;
        goes_on = more == 255;
    }
    return length;
}

void append_lz4(ByteReader stream, std::size_t size, std::string& out) {
    const std::size_t start = out.size(), end = start + size;
    while (true) {
        const auto token = stream.take<std::uint8_t>();
        out += stream.take_bytes(lz4_length(token >> 4U, stream));
        if (stream.at_end()) break;
        const std::size_t back = stream.take<std::uint16_t>(), length = lz4_length(token & 15U, stream) + 4;
        require_sound_chunk(back > 0 && back <= out.size() - start && out.size() + length <= end);
        // A match may overlap what it writes, and then repeats it.
        const std::size_t from = out.size() - back, until = out.size() + length;
        while (out.size() < until) out.append(out, from, until - out.size());
    }
    require_sound_chunk(out.size() == end);
}

std::string unpack_block(ByteReader streams, std::size_t size, const BloscHeader& header) {
    std::string block;
    block.reserve(size);
    const std::size_t count = header.streams_in(size);
    for (std::size_t i = 0; i < count; ++i) {
        const std::string_view stream = streams.take_bytes(streams.take<std::uint32_t>());
        if (stream.size() == size / count) block += stream;
        if (stream.size() != size / count) append_lz4(ByteReader(stream), size / count, block);
    }
    require_sound_chunk(block.size() == size);
    if (!header.is_shuffled()) return block;
    std::string unshuffled = block;  // which keeps any bytes after the last whole item
    const std::size_t items = size / header.item_size;
    for (std::size_t byte = 0; byte < header.item_size; ++byte) {
        for (std::size_t i = 0; i < items; ++i)
            unshuffled[i * header.item_size + byte] = block[byte * items + i];
    }
    return unshuffled;
}

}  // namespace

std::string unpack_blosc(std::string_view chunk, std::size_t size) {
    ByteReader reader(chunk);
    const auto header = reader.take<BloscHeader>();
    require_sound_chunk(header.size == size && header.packed_size <= chunk.size());
    if (size == 0 || header.is_plain_copy()) return std::string(reader.take_bytes(size));
    require_sound_chunk(header.item_size > 0 && header.block_size > 0);
    if (!header.is_lz4() || header.is_shuffled_by_bits())
        throw InputError("it uses a form of Blosc that OpenVDB does not write; only LZ4 by bytes is read");
    std::string bytes;
    while (bytes.size() < size) {
        const auto start = reader.take<std::uint32_t>();
        require_sound_chunk(start <= chunk.size());
        bytes += unpack_block(ByteReader(chunk.substr(start)),
                              std::min<std::size_t>(header.block_size, size - bytes.size()), header);
    }
    return bytes;
}

}  // namespace equilux::vdb
