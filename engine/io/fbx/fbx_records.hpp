#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/import.hpp"

namespace equilux::fbx {

struct Value {
    double number = 0;
    std::int64_t integer = 0;  ///< An id has more digits than a double holds.
    std::string_view text;
    bool is_text = false;
};

/// Numbers that are decoded only if they are needed.
struct Array {
    char type = 0;  ///< The binary format's letter, or 'a' for text; 0 for no array.
    bool is_deflated = false;
    std::uint32_t count = 0;
    std::string_view bytes;
};

struct Record {
    std::string_view name;
    std::vector<Value> values;
    Array array;
    std::vector<Record> children;

    /// These give something empty for what is not there.
    const Record& child(std::string_view wanted) const;
    const Value& value(std::size_t index = 0) const;
    explicit operator bool() const { return !name.empty(); }
};

/// The tree of records that an FBX 7 file is, whether it is text or binary.
class RecordFile {
public:
    /// Refuses a damaged file, and an older version by its name.
    explicit RecordFile(Import& import);
    RecordFile(const RecordFile&) = delete;
    RecordFile& operator=(const RecordFile&) = delete;

    const Record& root() const { return root_; }
    bool is_text() const { return is_text_; }

    /// Its array, or else its values.
    std::vector<double> numbers(const Record& record) const;

private:
    Import& import_;
    std::string bytes_;
    Record root_;
    bool is_text_ = false, is_big_endian_ = false;
    mutable double unpacked_ = 0;
};

}  // namespace equilux::fbx
