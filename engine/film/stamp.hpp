#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// A frame's file says what it was made from, as a number: its stamp. That is inside the file, so that it
// appears in the same step and goes wherever the file is copied.

namespace equilux {

/// Twelve decimal digits, which is what a PFM has room for.
inline constexpr std::uint64_t stamp_limit = 1'000'000'000'000;
/// Of a frame that was cut short, or lacks something that was asked for.
inline constexpr std::uint64_t unfinished_stamp = 0;

/// For the comment of a PNG, a JPEG or an EXR.
std::string stamp_comment(std::uint64_t stamp);
/// A PFM has no comment, so these follow the "1" of its scale. They are too small to change a
/// double.
std::string stamp_decimals(std::uint64_t stamp);

/// Finds either of those in some text.
std::optional<std::uint64_t> find_stamp(std::string_view text);

}  // namespace equilux
