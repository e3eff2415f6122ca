#include "engine/checkpoint/records.hpp"

#include <xxhash.h>

namespace equilux {

namespace {

constexpr std::uint32_t record_limit = 1U << 24;
constexpr std::size_t write_size = 1U << 20;

}  // namespace

RecordWriter::RecordWriter(const std::filesystem::path& path, std::string start) : file_(path) {
    pending_.bytes = std::move(start);
}

void RecordWriter::add(std::string_view record) {
    checksum_ = XXH3_64bits_withSeed(record.data(), record.size(), checksum_);
    pending_.put(static_cast<std::uint32_t>(record.size())).bytes += record;
    pending_.put(checksum_);
    if (pending_.bytes.size() < write_size) return;
    file_.write(pending_.bytes);
    pending_.bytes.clear();
}

void RecordWriter::add_long(std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += write_size) add(bytes.substr(at, write_size));
    add({});
}

void RecordWriter::commit() {
    file_.write(pending_.bytes);
    file_.commit_durably();
}

ByteReader RecordReader::next() {
    const auto length = number<std::uint32_t>();
    if (length > record_limit) throw MalformedBytes("a record is over the limit of 16 MiB");
    record_.resize(length);
    fill(record_.data(), length);
    checksum_ = XXH3_64bits_withSeed(record_.data(), length, checksum_);
    if (number<std::uint64_t>() != checksum_) throw MalformedBytes("a checksum is wrong");
    return ByteReader(record_);
}

std::string RecordReader::next_long() {
    std::string bytes;
    while (!next().at_end()) bytes += record_;
    return bytes;
}

void RecordReader::fill(char* bytes, std::streamsize count) {
    if (!file_.read(bytes, count)) throw MalformedBytes("it is cut short");
}

}  // namespace equilux
