#include "engine/io/vdb/vdb_values.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <new>

#include <half.h>
#include <libdeflate.h>

#include "engine/io/vdb/blosc.hpp"
#include "engine/scene/scene.hpp"

namespace equilux::vdb {

namespace {

constexpr std::uint32_t zipped = 1, active_only = 2, blosc_packed = 4;

/// What a node's inactive values are, which its array may then leave out. Where there are two, a mask
/// chooses.
enum class Inactive : std::uint8_t {
    Background,
    MinusBackground,
    Stated,
    MinusBackgroundOrBackground,
    StatedOrBackground,
    TwoStated,
    InArray
};

template <typename Number>
Number stored_at(const char* bytes) {
    Number number;
    std::memcpy(&number, bytes, sizeof number);
    return number;
}

Float3 decode_value(const char* bytes, std::size_t channels, std::size_t size) {
    Float3 value{};
    for (std::size_t i = 0; i < channels; ++i, bytes += size) {
        const double number = size == 4   ? stored_at<float>(bytes)
                              : size == 2 ? imath_half_to_float(stored_at<std::uint16_t>(bytes))
                                          : stored_at<double>(bytes);
        if (!std::isnan(number))
            value[i] = static_cast<float>(std::clamp<double>(number, -largest_magnitude, largest_magnitude));
    }
    return value;
}

}  // namespace

std::size_t Mask::count() const {
    std::size_t total = 0;
    for (const char byte : bytes) total += std::popcount(static_cast<unsigned char>(byte));
    return total;
}

std::optional<ValueType> value_type_of(std::string_view grid_type) {
    struct Known {
        std::string_view name;
        std::size_t channels, size;
    };
    for (const auto& [name, channels, size] :
         {Known{"Tree_float_5_4_3", 1, 4}, Known{"Tree_half_5_4_3", 1, 2}, Known{"Tree_double_5_4_3", 1, 8},
          Known{"Tree_vec3s_5_4_3", 3, 4}, Known{"Tree_vec3d_5_4_3", 3, 8}}) {
        if (grid_type == name) return ValueType{channels, size, size};
        if (grid_type == std::string(name) + "_HalfFloat") return ValueType{channels, size, 2};
    }
    return std::nullopt;
}

ValueReader::ValueReader(ValueType type, std::uint32_t compression)
    : type_(type),
      compression_(compression),
      inflater_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {
    if (!inflater_) throw std::bad_alloc();
    if (compression > (zipped | active_only | blosc_packed))
        throw MalformedBytes("its compression is of no known kind");
}

Float3 ValueReader::read_one(ByteReader& reader) const {
    return decode_value(reader.take_bytes(type_.channels, type_.size).data(), type_.channels, type_.size);
}

std::string ValueReader::read_array(ByteReader& reader, std::size_t count) const {
    // An empty array has a chunk like any other, unless it was to be converted to halves.
    if (count == 0 && type_.array_size != type_.size) return {};
    const std::size_t size = count * type_.channels * type_.array_size;
    if ((compression_ & (zipped | blosc_packed)) == 0) return std::string(reader.take_bytes(size));
    const auto packed_size = reader.take<std::int64_t>();
    if (packed_size == -static_cast<std::int64_t>(size)) return std::string(reader.take_bytes(size));
    if (packed_size <= 0) throw MalformedBytes("a node has the wrong number of values");
    const std::string_view chunk = reader.take_bytes(packed_size);
    if ((compression_ & blosc_packed) != 0) return unpack_blosc(chunk, size);
    std::string bytes(size, '\0');
    if (libdeflate_zlib_decompress(inflater_.get(), chunk.data(), chunk.size(), bytes.data(), size,
                                   nullptr) != LIBDEFLATE_SUCCESS)
        throw MalformedBytes("a zipped chunk cannot be unpacked");
    return bytes;
}

std::vector<Float3> ValueReader::read_node(ByteReader& reader, Mask active, Float3 background) const {
    using enum Inactive;
    const auto kind = reader.take<Inactive>();
    if (kind > InArray) throw MalformedBytes("a node is stored in no known way");
    std::array inactive{background, background};
    if (kind != Background) inactive[0] = {-background[0], -background[1], -background[2]};
    if (kind == Stated || kind == StatedOrBackground || kind == TwoStated) inactive[0] = read_one(reader);
    if (kind == TwoStated) inactive[1] = read_one(reader);
    const bool has_two = kind >= MinusBackgroundOrBackground && kind <= TwoStated;
    const Mask takes_second = Mask::read(reader, has_two ? active.size() : 0);

    const bool has_all = kind == InArray || (compression_ & active_only) == 0;
    const std::string array = read_array(reader, has_all ? active.size() : active.count());
    const char* next = array.data();
    std::vector<Float3> values(active.size(), inactive[0]);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (has_all || active[i]) {
            values[i] = decode_value(next, type_.channels, type_.array_size);
            next += type_.channels * type_.array_size;
        } else if (has_two && takes_second[i]) {
            values[i] = inactive[1];
        }
    }
    return values;
}

}  // namespace equilux::vdb
