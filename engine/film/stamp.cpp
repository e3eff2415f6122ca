#include "engine/film/stamp.hpp"

#include <charconv>

#include <fmt/core.h>

namespace equilux {

namespace {

constexpr std::string_view before_comment = "Equilux frame ", before_decimals = ".0000000000000000";

}  // namespace

std::string stamp_comment(std::uint64_t stamp) {
    return fmt::format("{}{:012}", before_comment, stamp);
}

std::string stamp_decimals(std::uint64_t stamp) {
    return fmt::format("{}{:012}", before_decimals, stamp);
}

std::optional<std::uint64_t> find_stamp(std::string_view text) {
    for (const std::string_view lead : {before_comment, before_decimals}) {
        const std::size_t start = text.find(lead);
        if (start == std::string_view::npos) continue;
        const std::string_view digits = text.substr(start + lead.size(), 12);
        std::uint64_t stamp = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), stamp).ec == std::errc{})
            return stamp;
    }
    return std::nullopt;
}

}  // namespace equilux
