#include "engine/io/text_lines.hpp"

#include <algorithm>
#include <cmath>
#include <istream>
#include <limits>
#include <utility>

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"

namespace equilux {

namespace {

bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v';
}

bool is_printable_ascii(char letter) {
    return letter >= ' ' && letter <= '~';
}

template <typename Real>
Real parse(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    const char* const end = word.data() + word.size();
    Real value = std::numeric_limits<Real>::quiet_NaN();
    // Not every standard library's from_chars reads fractions.
    if (fast_float::from_chars(word.data(), end, value).ptr != end)
        return std::numeric_limits<Real>::quiet_NaN();
    // A value too large for the type is no number, and one too small is a harmless zero, without its sign.
    if (std::isinf(value) && word.find_first_of("iI") == word.npos)
        return std::numeric_limits<Real>::quiet_NaN();
    if (value == 0 && word.find_first_of("123456789") < word.find_first_of("eE")) return 0;
    return value;
}

std::string describe(std::string_view what, Range range) {
    return fmt::format("{}, a number from {:g} to {:g}", what, range.least, range.most);
}

}  // namespace

double parse_number(std::string_view word) {
    return parse<double>(word);
}

std::string quote(std::string_view word) {
    constexpr std::size_t longest = 40;
    std::string text = "'";
    for (const char letter : word.substr(0, longest)) {
        text += is_printable_ascii(letter) ? std::string(1, letter)
                                           : fmt::format("\\x{:02X}", static_cast<unsigned char>(letter));
    }
    return text + (word.size() > longest ? "...'" : "'");
}

TextLines::TextLines(std::istream& input, std::string source)
    : input_(*input.rdbuf()), source_(std::move(source)) {}

bool TextLines::read_line() {
    constexpr int end_of_file = std::char_traits<char>::eof();
    line_.clear();
    word_start_ = position_ = 0;
    if (input_.sgetc() == end_of_file) return false;
    ++line_number_;
    int byte = input_.sbumpc();
    for (; byte != '\n' && byte != '\r' && byte != end_of_file; byte = input_.sbumpc()) {
        if (byte == 0) {
            word_start_ = line_.size();
            fail("found a zero byte, so the file is UTF-16 or binary; expected text saved as UTF-8");
        }
        if (line_.size() == line_limit) fail("the line is longer than the limit of 64 KiB");
        line_.push_back(static_cast<char>(byte));
    }
    if (byte == '\r' && input_.sgetc() == '\n') input_.sbumpc();
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (line_.starts_with(byte_order_mark)) line_.erase(0, byte_order_mark.size());
    return true;
}

bool TextLines::next_line() {
    while (read_line()) {
        if (!at_line_end()) return true;
    }
    return false;
}

bool TextLines::at_line_end() const {
    std::size_t next = position_;
    while (next < line_.size() && is_blank(line_[next])) ++next;
    return next == line_.size() || line_[next] == '#';
}

void TextLines::require_line_end() {
    if (!next_word().empty()) fail_expecting("the end of the line");
}

std::string_view TextLines::next_word() {
    const std::string_view line = line_;
    std::size_t start = position_;
    while (start < line.size() && is_blank(line[start])) ++start;
    std::size_t end = start;
    while (end < line.size() && !is_blank(line[end]) && line[end] != '#') ++end;
    word_start_ = start;
    position_ = end;
    return line.substr(start, end - start);
}

std::string_view TextLines::last_word() const {
    return std::string_view(line_).substr(word_start_, position_ - word_start_);
}

std::string_view TextLines::rest_of_line() const {
    std::string_view rest = std::string_view(line_).substr(position_);
    while (!rest.empty() && is_blank(rest.front())) rest.remove_prefix(1);
    while (!rest.empty() && is_blank(rest.back())) rest.remove_suffix(1);
    return rest;
}

std::string_view TextLines::name() const {
    std::string_view rest = rest_of_line();
    rest = rest.substr(0, std::min(rest.find(" # "), rest.find("\t# ")));
    return rest.substr(0, rest.find_last_not_of(" \t") + 1);
}

bool TextLines::at_number() const {
    return rest_of_line().find_first_of("+-.0123456789") == 0;
}

std::string TextLines::file_name() {
    const std::string_view word = next_word();
    if (word.empty()) fail_expecting("a file name");
    if (word.front() != '"') return std::string(word);
    std::string name;
    for (position_ = word_start_ + 1; position_ < line_.size();) {
        const char letter = line_[position_++];
        if (letter == '"') {
            if (position_ == line_.size() || line_[position_] != '"') return name;
            ++position_;
        }
        name += letter;
    }
    fail("found the end of the line, expected a closing quote");
}

std::string TextLines::keyword() {
    return lower_case(next_word());
}

double TextLines::number(std::string_view what, Range range) {
    const auto value = parse<double>(next_word());
    if (!contains(range, value)) fail_expecting(describe(what, range));
    return value;
}

float TextLines::single(std::string_view what, Range range) {
    const auto value = parse<float>(next_word());
    if (!contains(range, value)) fail_expecting(describe(what, range));
    return value;
}

Vec3 TextLines::point(std::string_view what) {
    return {number(what, any_number), number(what, any_number), number(what, any_number)};
}

Rgb TextLines::rgb(std::string_view what, Range range) {
    return {single(what, range), single(what, range), single(what, range)};
}

std::size_t TextLines::whole_number(std::string_view what, std::size_t most, std::string_view advice) {
    const auto value = parse<double>(next_word());
    if (!contains({0, static_cast<double>(most)}, value) || value != std::floor(value)) {
        fail_expecting(fmt::format("{}, a whole number from 0 to {}", what, most), advice);
    }
    return static_cast<std::size_t>(value);
}

std::string TextLines::place() const {
    return fmt::format("{}:{}:{}", source_, std::max<std::size_t>(line_number_, 1), word_start_ + 1);
}

void TextLines::fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", place(), cause));
}

void TextLines::fail_expecting(std::string_view expected, std::string_view advice) const {
    const std::string_view word = last_word();
    if (word.find(',') != std::string_view::npos) {
        advice = "no commas: write decimals with a point, and put spaces between numbers";
    } else if (!std::ranges::all_of(word, is_printable_ascii)) {
        advice = "it holds a character that is not plain ASCII, such as a no-break space or a long minus";
    }
    fail(fmt::format("found {}, expected {}{}", word.empty() ? "the end of the line" : quote(word), expected,
                     advice.empty() ? "" : fmt::format(" ({})", advice)));
}

}  // namespace equilux
