#pragma once

#include <cstdint>
#include <istream>
#include <string>

#include "engine/base/bytes.hpp"
#include "engine/base/files.hpp"

// A checkpoint is a series of records. Each one's checksum is seeded with the one before, so that none can be
// moved or come from another file.

namespace equilux {

class RecordWriter {
public:
    /// `start` goes before the first record.
    RecordWriter(const std::filesystem::path& path, std::string start);

    void add(std::string_view record);
    /// Bytes of any length, as records that an empty one ends.
    void add_long(std::string_view bytes);
    void commit();

private:
    AtomicFile file_;
    ByteWriter pending_;
    std::uint64_t checksum_ = 0;
};

/// Throws MalformedBytes.
class RecordReader {
public:
    explicit RecordReader(std::istream& file) : file_(file) {}

    /// Valid until the next call.
    ByteReader next();
    std::string next_long();

    template <typename Number>
    Number number() {
        Number value = 0;
        fill(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }

private:
    void fill(char* bytes, std::streamsize count);

    std::istream& file_;
    std::string record_;
    std::uint64_t checksum_ = 0;
};

}  // namespace equilux
