#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>

#include "engine/scene/scene.hpp"

namespace equilux {

inline constexpr std::size_t line_limit = std::size_t{64} * 1024;

/// The values that a number may take, both ends included.
struct Range {
    double least;
    double most;
};

inline constexpr Range any_number{-largest_magnitude, largest_magnitude};
inline constexpr Range not_negative{0, largest_magnitude};
inline constexpr Range positive{smallest_magnitude, largest_magnitude};
inline constexpr Range fraction{0, 1};
inline constexpr Range field_of_view_range{0.001, 179.999};

template <typename Real>
bool contains(Range range, Real value) {
    return value >= static_cast<Real>(range.least) && value <= static_cast<Real>(range.most);
}

/// NaN, which is in no range, unless the whole word is a number.
double parse_number(std::string_view word);

/// A word in quotes, with the bytes spelled out that a terminal would hide or obey.
std::string quote(std::string_view word);

/// Splits a text file into lines, words and numbers, holding one line at a time.
/// Each `what` names the value for an error message: "the radius".
class TextLines {
public:
    TextLines(std::istream& input, std::string source);

    /// Moves to the next line that holds more than a comment. False at the end of the file.
    bool next_line();
    bool at_line_end() const;
    bool at_number() const;
    void require_line_end();

    std::string_view next_word();
    std::string_view last_word() const;
    /// What is still unread, comments included, without the blanks around it.
    std::string_view rest_of_line() const;
    /// The rest of the line as one name, which may hold spaces and #, but ends before a comment such as " #
    /// note".
    std::string_view name() const;
    /// A word, or any text in double quotes, where "" stands for one quote.
    std::string file_name();
    /// The next word in lower case, or nothing at the end of the line.
    std::string keyword();
    double number(std::string_view what, Range range);
    float single(std::string_view what, Range range);
    Vec3 point(std::string_view what);
    Rgb rgb(std::string_view what, Range range = not_negative);
    std::size_t whole_number(std::string_view what, std::size_t most, std::string_view advice = {});

    std::size_t line_number() const { return line_number_; }

    /// "file:line:column" of the word last read.
    std::string place() const;
    [[noreturn]] void fail(std::string_view cause) const;
    [[noreturn]] void fail_expecting(std::string_view expected, std::string_view advice = {}) const;

private:
    bool read_line();

    std::streambuf& input_;
    std::string source_;
    std::string line_;
    std::size_t line_number_ = 0;
    std::size_t word_start_ = 0;
    std::size_t position_ = 0;
};

}  // namespace equilux
