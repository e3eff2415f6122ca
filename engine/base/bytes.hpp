#pragma once

#include <bit>
#include <cstdint>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

// Binary records, for checkpoints and messages. A plain value is stored as it lies in memory; a string or a
// vector is its length in 64 bits, then its items.

namespace equilux {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

template <typename Value>
concept Plain = std::is_trivially_copyable_v<Value> && !std::ranges::view<Value>;

/// The bytes are not what their reader expects.
class MalformedBytes : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class ByteWriter {
public:
    template <typename... Values>
    ByteWriter& put(const Values&... values) {
        (put_one(values), ...);
        return *this;
    }

    std::string bytes;

private:
    template <typename Value>
    void put_one(const Value& value) {
        if constexpr (Plain<Value>) {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else if constexpr (Plain<typename Value::value_type>) {
            put_one(std::uint64_t{value.size()});
            bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
        } else {
            put_one(std::uint64_t{value.size()});
            for (const auto& item : value) put_one(item);
        }
    }
};

/// Throws MalformedBytes rather than read past the end, or allocate for items that are not there.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    template <typename... Values>
    void get(Values&... values) {
        (get_one(values), ...);
    }

    template <typename Value>
    Value take() {
        Value value{};
        get_one(value);
        return value;
    }

    std::string_view take_bytes(std::uint64_t count, std::size_t size_of_each = 1) {
        if (count > rest_.size() / size_of_each) throw MalformedBytes("a record is too short");
        const std::string_view taken = rest_.substr(0, count * size_of_each);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    bool at_end() const { return rest_.empty(); }

private:
    template <typename Value>
    void get_one(Value& value) {
        if constexpr (Plain<Value>) {
            take_bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        } else if constexpr (Plain<typename Value::value_type>) {
            const std::string_view items = take_bytes(take<std::uint64_t>(), sizeof value[0]);
            value.resize(items.size() / sizeof value[0]);
            items.copy(reinterpret_cast<char*>(value.data()), items.size());
        } else {
            value.clear();
            for (auto count = take<std::uint64_t>(); count > 0; --count) get_one(value.emplace_back());
        }
    }

    std::string_view rest_;
};

}  // namespace equilux
