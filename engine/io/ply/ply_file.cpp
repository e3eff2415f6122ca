#include "engine/io/ply/ply_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "engine/base/text.hpp"

namespace equilux {

namespace {

template <typename Stored>
double load(const char* bytes) {
    Stored value;
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<double>(value);
}

struct TypeInfo {
    std::string_view name, old_name;
    std::streamsize size;
    double (*load)(const char*);
};

/// In the order of PlyType.
constexpr std::array<TypeInfo, 10> types{{{"int8", "char", 1, load<std::int8_t>},
                                          {"uint8", "uchar", 1, load<std::uint8_t>},
                                          {"int16", "short", 2, load<std::int16_t>},
                                          {"uint16", "ushort", 2, load<std::uint16_t>},
                                          {"int32", "int", 4, load<std::int32_t>},
                                          {"uint32", "uint", 4, load<std::uint32_t>},
                                          {"int64", "long", 8, load<std::int64_t>},
                                          {"uint64", "ulong", 8, load<std::uint64_t>},
                                          {"float32", "float", 4, load<float>},
                                          {"float64", "double", 8, load<double>}}};

const TypeInfo& info_of(PlyType type) {
    return types[static_cast<std::size_t>(type)];
}

}  // namespace

int PlyElement::find(std::initializer_list<std::string_view> names, bool is_list) const {
    const auto found = std::ranges::find_if(properties, [&](const PlyProperty& property) {
        return property.length_type.has_value() == is_list &&
               std::ranges::find(names, property.name) != names.end();
    });
    return found == properties.end() ? -1 : static_cast<int>(found - properties.begin());
}

PlyFile::PlyFile(Import& import)
    : import_(import), input_(open_input(import.path())), lines_(input_, import.path().string()) {
    lines_.next_line();
    if (lines_.keyword() != "ply") lines_.fail_expecting("the word ply");
    while (true) {
        if (!lines_.next_line()) import.fail("the file is truncated within its header");
        const std::string keyword = lines_.keyword();
        if (keyword == "end_header") break;
        read_header_line(keyword);
    }
    if (!encoding_) import.fail("damaged PLY: the header has no format line");
    check_counts();
}

void PlyFile::read_header_line(const std::string& keyword) {
    if (keyword == "format") {
        const std::string word = lines_.keyword();
        if (word == "ascii") encoding_ = Encoding::Text;
        if (word == "binary_little_endian") encoding_ = Encoding::LittleEndian;
        if (word == "binary_big_endian") encoding_ = Encoding::BigEndian;
        if (!encoding_) lines_.fail_expecting("ascii, binary_little_endian or binary_big_endian");
    } else if (keyword == "element") {
        elements_.push_back({lines_.keyword(), lines_.whole_number("a count", UINT32_MAX)});
    } else if (keyword == "property") {
        if (elements_.empty()) lines_.fail_expecting("an element before its properties");
        PlyProperty& property = elements_.back().properties.emplace_back();
        if (lines_.keyword() == "list") {
            property.length_type = type_named(lines_.keyword());
            lines_.next_word();
        }
        property.type = type_named(lower_case(lines_.last_word()));
        property.name = lines_.keyword();
    } else if (keyword == "comment" || keyword == "obj_info") {
        comments_.emplace_back(lines_.rest_of_line());
    } else {
        import_.warn("line {} of the header is skipped: it starts with {}", lines_.line_number(),
                     quote(keyword));
    }
}

PlyType PlyFile::type_named(const std::string& word) const {
    const auto* found = std::ranges::find_if(
        types, [&](const TypeInfo& type) { return word == type.name || word == type.old_name; });
    if (found == types.end()) lines_.fail_expecting("a type, such as uchar, int or float");
    return static_cast<PlyType>(found - types.begin());
}

void PlyFile::check_counts() const {
    std::error_code not_ordinary;
    const std::uintmax_t size = std::filesystem::file_size(import_.path(), not_ordinary);
    std::uintmax_t least = 0;
    for (const PlyElement& element : elements_) {
        for (const PlyProperty& property : element.properties) {
            least += element.count * (encoding_ == Encoding::Text
                                          ? 1
                                          : info_of(property.length_type.value_or(property.type)).size);
            if (least > size) {
                import_.fail("the file is truncated: its {} bytes cannot hold {} items of {}", size,
                             element.count, quote(element.name));
            }
        }
    }
}

double PlyFile::read_number(PlyType type, const PlyElement& element) {
    if (encoding_ == Encoding::Text) {
        const double number = parse_number(lines_.next_word());
        if (std::isnan(number) && lower_case(lines_.last_word()).find("nan") == std::string::npos)
            lines_.fail_expecting(fmt::format("a number of a {}", element.name));
        return number;
    }
    const TypeInfo& info = info_of(type);
    std::array<char, 8> bytes{};
    if (input_.rdbuf()->sgetn(bytes.data(), info.size) != info.size)
        import_.fail("the file is truncated within its {} items of {}", element.count, quote(element.name));
    if (encoding_ == Encoding::BigEndian) std::reverse(bytes.begin(), bytes.begin() + info.size);
    return info.load(bytes.data());
}

void PlyFile::read_row(const PlyElement& element, PlyRow& row) {
    if (encoding_ == Encoding::Text && !lines_.next_line())
        import_.fail("the file is truncated within its {} items of {}", element.count, quote(element.name));
    row.numbers.resize(element.properties.size());
    row.lists.resize(element.properties.size());
    for (std::size_t i = 0; i < element.properties.size(); ++i) {
        const PlyProperty& property = element.properties[i];
        const double number = row.numbers[i] =
            read_number(property.length_type.value_or(property.type), element);
        if (!property.length_type) continue;
        if (!contains(Range{0, INT32_MAX}, number) || number != std::floor(number))
            import_.fail("damaged PLY: a {}'s list has the length {}", element.name, number);
        // The list grows only as far as the file goes.
        std::vector<double>& list = row.lists[i];
        for (list.clear(); static_cast<double>(list.size()) < number;)
            list.push_back(read_number(property.type, element));
    }
    if (encoding_ == Encoding::Text && !lines_.at_line_end())
        import_.warn("lines of {} have more numbers than the header names, which are skipped",
                     quote(element.name));
}

}  // namespace equilux
