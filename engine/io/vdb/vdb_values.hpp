#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/bytes.hpp"
#include "engine/scene/material.hpp"

struct libdeflate_decompressor;

namespace equilux::vdb {

/// A bit for each voxel or child of a node.
struct Mask {
    std::string_view bytes;

    static Mask read(ByteReader& reader, std::size_t bits) { return {reader.take_bytes(bits / 8)}; }
    std::size_t size() const { return bytes.size() * 8; }
    bool operator[](std::size_t i) const {
        return (static_cast<unsigned char>(bytes[i / 8]) >> i % 8 & 1) != 0;
    }
    std::size_t count() const;
};

struct ValueType {
    std::size_t channels = 1;
    std::size_t size = 4;        ///< Of one number, in bytes.
    std::size_t array_size = 4;  ///< The same within a node's array, which may have been saved as halves.
};

/// From a name such as "Tree_float_5_4_3". Nothing for a type that is not read.
std::optional<ValueType> value_type_of(std::string_view grid_type);

/// Reads one grid's values, whose unused channels are zero. A NaN becomes 0, and an infinity 1e15. Throws
/// MalformedBytes.
class ValueReader {
public:
    ValueReader(ValueType type, std::uint32_t compression);

    const ValueType& type() const { return type_; }
    Float3 read_one(ByteReader& reader) const;
    /// One for each bit of `active`.
    std::vector<Float3> read_node(ByteReader& reader, Mask active, Float3 background) const;

private:
    std::string read_array(ByteReader& reader, std::size_t count) const;

    ValueType type_;
    std::uint32_t compression_;
    std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
};

}  // namespace equilux::vdb
