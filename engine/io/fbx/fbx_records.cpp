// The binary layout is as the Blender Foundation's "FBX binary file format specification" (2013) describes
// it.

#include "engine/io/fbx/fbx_records.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <memory>
#include <utility>

#include <libdeflate.h>

#include "engine/base/bytes.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux::fbx {

namespace {

constexpr int nesting_limit = 64;

void require_nesting(int depth) {
    if (depth > nesting_limit) throw MalformedBytes("its records are nested deeper than the limit of 64");
}

template <typename Number>
Number number_at(const char* bytes, bool is_big_endian) {
    std::array<char, sizeof(Number)> copy{};
    std::copy_n(bytes, copy.size(), copy.begin());
    if (is_big_endian) std::ranges::reverse(copy);
    return std::bit_cast<Number>(copy);
}

/// Of a value, or of an array's item. Zero for any other type.
std::size_t size_of_type(char type) {
    constexpr std::string_view types = "bcBCZYiIfFlLdD";
    constexpr std::array<std::size_t, types.size()> sizes{1, 1, 1, 1, 1, 2, 4, 4, 4, 4, 8, 8, 8, 8};
    return types.find(type) == types.npos ? 0 : sizes[types.find(type)];
}

Value real_value(double number) {
    return {number, is_moderate(number) ? static_cast<std::int64_t>(number) : 0};
}

Value binary_value(char type, const char* bytes, bool is_big_endian) {
    if (type == 'f' || type == 'F') return real_value(number_at<float>(bytes, is_big_endian));
    if (type == 'd' || type == 'D') return real_value(number_at<double>(bytes, is_big_endian));
    const std::size_t size = size_of_type(type);
    const std::int64_t integer = size == 8   ? number_at<std::int64_t>(bytes, is_big_endian)
                                 : size == 4 ? number_at<std::int32_t>(bytes, is_big_endian)
                                 : size == 2 ? number_at<std::int16_t>(bytes, is_big_endian)
                                             : number_at<std::uint8_t>(bytes, false);
    return {static_cast<double>(integer), integer};
}

class BinaryParser {
public:
    BinaryParser(std::string_view file, std::size_t start, bool is_big_endian)
        : file_(file), place_(start), is_big_endian_(is_big_endian), version_(take<std::uint32_t>()) {}

    std::uint32_t version() const { return version_; }

    /// An empty record ends a list.
    void read_children(Record& parent, std::size_t end, int depth) {
        require_nesting(depth);
        while (place_ < end) {
            const std::uint64_t record_end = offset(), value_count = offset();
            offset();
            const std::string_view name = take_bytes(take<std::uint8_t>());
            if (record_end == 0) return;
            if (record_end > end) throw MalformedBytes("a record reaches beyond its end");
            Record& record = parent.children.emplace_back(Record{name});
            for (std::uint64_t i = 0; i < value_count; ++i) read_value(record);
            read_children(record, record_end, depth + 1);
            if (place_ > record_end) throw MalformedBytes("a record is longer than it says");
            place_ = record_end;
        }
        if (depth == 0) throw MalformedBytes("its list of records has no end");
    }

private:
    std::string_view take_bytes(std::size_t count) {
        if (count > file_.size() - place_) throw MalformedBytes("it ends in the middle of a record");
        return file_.substr(std::exchange(place_, place_ + count), count);
    }

    template <typename Number>
    Number take() {
        return number_at<Number>(take_bytes(sizeof(Number)).data(), is_big_endian_);
    }

    std::uint64_t offset() { return version_ >= 7500 ? take<std::uint64_t>() : take<std::uint32_t>(); }

    void read_value(Record& record) {
        const char type = take<char>();
        if (type == 'S' || type == 'R') {
            record.values.push_back({.text = take_bytes(take<std::uint32_t>()), .is_text = true});
        } else if (size_of_type(type) == 0) {
            throw MalformedBytes("a value has an unknown type");
        } else if (type < 'a') {
            record.values.push_back(
                binary_value(type, take_bytes(size_of_type(type)).data(), is_big_endian_));
        } else {
            const auto count = take<std::uint32_t>(), encoding = take<std::uint32_t>();
            record.array = {type, encoding != 0, count, take_bytes(take<std::uint32_t>())};
        }
    }

    std::string_view file_;
    std::size_t place_;
    bool is_big_endian_;
    std::uint32_t version_;
};

class TextParser {
public:
    explicit TextParser(std::string_view text) : rest_(text) {}

    void read_children(Record& parent, int depth) {
        require_nesting(depth);
        for (std::string_view token = next(); depth == 0 ? !token.empty() : token != "}"; token = next()) {
            if (token.empty()) throw MalformedBytes("it ends in the middle of a record");
            if (token == "{") {
                if (parent.children.empty()) throw MalformedBytes("a record has no name");
                read_children(parent.children.back(), depth + 1);
            } else if (token.ends_with(':')) {
                parent.children.push_back({token.substr(0, token.size() - 1)});
            } else if (parent.children.empty() || token == "}") {
                throw MalformedBytes(fmt::format("found {}, expected the name of a record", quote(token)));
            } else {
                read_value(token, parent.children.back());
            }
        }
    }

    /// Empty at the end. Commas, blanks and comments only separate.
    std::string_view next() {
        std::size_t start = 0;
        for (; start < rest_.size() && is_separator(rest_[start]); ++start) {
            if (rest_[start] == ';') start = std::min(rest_.find_first_of("\r\n", start), rest_.size() - 1);
        }
        rest_.remove_prefix(start);
        std::size_t end = std::min<std::size_t>(1, rest_.size());
        if (rest_.starts_with('"')) {
            end = rest_.find('"', 1) + 1;
            if (end == 0) throw MalformedBytes("it ends in the middle of a string");
        } else if (!rest_.empty() && !is_brace(rest_[0])) {
            while (end < rest_.size() && rest_[end - 1] != ':' && !is_separator(rest_[end]) &&
                   !is_brace(rest_[end]))
                ++end;
        }
        return std::exchange(rest_, rest_.substr(end)).substr(0, end);
    }

private:
    static bool is_separator(unsigned char letter) { return letter <= ' ' || letter == ',' || letter == ';'; }
    static bool is_brace(char letter) { return letter == '{' || letter == '}'; }

    void read_value(std::string_view token, Record& record) {
        if (token.starts_with('"')) {
            record.values.push_back({.text = token.substr(1, token.size() - 2), .is_text = true});
        } else if (token.starts_with('*')) {
            if (next() != "{") throw MalformedBytes("an array has no list of numbers");
            const char* const start = rest_.data();
            for (token = next(); token != "}"; token = next()) {
                if (token.empty()) throw MalformedBytes("it ends in the middle of an array");
            }
            record.array = {.type = 'a', .bytes = {start, token.data()}};
        } else {
            Value value = real_value(parse_number(token));
            std::from_chars(token.data(), token.data() + token.size(), value.integer);
            record.values.push_back(value);
        }
    }

    std::string_view rest_;
};

/// As a text file's header gives it, or its first comment. Zero if neither does.
int version_of_text(std::string_view text) {
    text = text.substr(0, 4096);
    constexpr std::string_view key = "FBXVersion:", comment = "; FBX ";
    if (const std::size_t at = text.find(key); at != text.npos)
        return static_cast<int>(
            real_value(parse_number(TextParser(text.substr(at + key.size())).next())).integer);
    if (!text.starts_with(comment)) return 0;
    return static_cast<int>(real_value(1000 * parse_number(text.substr(comment.size(), 3)) + 0.5).integer);
}

void require_version_7(std::int64_t version, const Import& import) {
    if (version >= 7000 || version < 1000) return;
    import.fail(
        "this is an FBX {}.{} file, and only FBX 7, of 2011 and later, is read; export it again, or convert "
        "it "
        "with Autodesk's FBX Converter or with Blender 4.5's new importer",
        version / 1000, version / 100 % 10);
}

}  // namespace

const Record& Record::child(std::string_view wanted) const {
    static const Record none;
    const auto found = std::ranges::find(children, wanted, &Record::name);
    return found == children.end() ? none : *found;
}

const Value& Record::value(std::size_t index) const {
    static const Value none;
    return index < values.size() ? values[index] : none;
}

RecordFile::RecordFile(Import& import) : import_(import), bytes_(import.read_data(import.path())) {
    using namespace std::string_view_literals;
    constexpr std::string_view magic = "Kaydara FBX Binary  \0\x1A"sv, byte_order_mark = "\xEF\xBB\xBF";
    std::string_view file = bytes_;
    if (file.empty()) import.fail("the file is empty");
    try {
        if (file.starts_with(magic) && file.size() > magic.size()) {
            is_big_endian_ = file[magic.size()] != 0;
            BinaryParser parser(file, magic.size() + 1, is_big_endian_);
            require_version_7(parser.version(), import);
            parser.read_children(root_, file.size(), 0);
        } else {
            is_text_ = true;
            if (file.starts_with(byte_order_mark)) file.remove_prefix(byte_order_mark.size());
            require_version_7(version_of_text(file), import);
            TextParser(file).read_children(root_, 0);
        }
        if (!root_.child("Objects") || !root_.child("Connections"))
            throw MalformedBytes("it lacks its objects or their connections");
    } catch (const MalformedBytes& error) {
        import.fail("damaged or truncated FBX file: {}", error.what());
    }
}

std::vector<double> RecordFile::numbers(const Record& record) const {
    const auto& [type, is_deflated, count, stored] = record.array;
    std::vector<double> all;
    // Many objects may lead to one array, so every decoding counts.
    import_.check_expansion(
        unpacked_ += 8 * static_cast<double>(type == 'a' ? stored.size() / 2 : count + record.values.size()));
    if (type == 0) {
        for (const Value& value : record.values) all.push_back(value.number);
    } else if (type == 'a') {
        TextParser parser(stored);
        for (std::string_view token = parser.next(); !token.empty(); token = parser.next()) {
            if (token != "a:") all.push_back(parse_number(token));
        }
    } else {
        const std::size_t each = size_of_type(type);
        std::string inflated(is_deflated ? count * each : 0, '\0');
        const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        if (!inflater) throw std::bad_alloc();
        const bool is_whole = is_deflated ? libdeflate_zlib_decompress(
                                                inflater.get(), stored.data(), stored.size(), inflated.data(),
                                                inflated.size(), nullptr) == LIBDEFLATE_SUCCESS
                                          : stored.size() == count * each;
        if (!is_whole && count > 0)
            import_.fail("damaged FBX file: its array {} cannot be unpacked", quote(record.name));
        const char* const bytes = is_deflated ? inflated.data() : stored.data();
        all.reserve(count);
        for (std::size_t i = 0; i < count; ++i)
            all.push_back(binary_value(type, bytes + i * each, is_big_endian_).number);
    }
    return all;
}

}  // namespace equilux::fbx
