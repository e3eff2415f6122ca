#include "engine/options/values.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

namespace {

constexpr int count_limit = 1 << 20;

[[noreturn]] void refuse(std::string_view found, std::string_view expected) {
    throw InputError(fmt::format("found '{}', expected {}", found, expected));
}

std::string tidy(std::string_view text) {
    return lower_case(without_blanks(text));
}

template <typename Number>
std::optional<Number> read_number(std::string_view text, Number least, Number most) {
    const std::string word = tidy(text);
    Number value{};
    if constexpr (std::is_floating_point_v<Number>) {
        value = parse_number(word);
    } else {
        const char* end = word.data() + word.size();
        const auto result = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, value);
        if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
    }
    return value >= least && value <= most ? std::optional(value) : std::nullopt;
}

std::vector<Assignment<std::string>> parse_assignments(std::string_view text, bool bare_allowed) {
    std::vector<Assignment<std::string>> assignments;
    for (const std::string& item : parse_names(text)) {
        const std::size_t equals = item.find('=');
        const std::string name = equals == std::string::npos ? "" : tidy(item.substr(0, equals));
        if (name.empty() && (!bare_allowed || equals != std::string::npos))
            refuse(item, "ID=VALUE, such as gpu0=64");
        assignments.push_back({name, item.substr(equals + 1)});
    }
    return assignments;
}

}  // namespace

std::uint64_t parse_whole(std::string_view text, std::uint64_t least, std::uint64_t most) {
    if (const auto value = read_number(text, least, most)) return *value;
    refuse(text, fmt::format("a whole number from {} to the limit of {}", least, most));
}

double parse_number(std::string_view text, double least, double most) {
    if (const auto value = read_number(text, least, most)) return *value;
    refuse(text, fmt::format("a number from {} to {}, with a point for any decimals", least, most));
}

TileGrid parse_size(std::string_view text) {
    const std::size_t cross = text.find_first_of("xX");
    if (cross == std::string_view::npos) refuse(text, "WIDTHxHEIGHT, such as 1024x768");
    return {static_cast<int>(parse_whole(text.substr(0, cross), 1, image_side_limit)),
            static_cast<int>(parse_whole(text.substr(cross + 1), 1, image_side_limit))};
}

std::size_t parse_word(std::string_view text, const std::vector<std::string>& words) {
    std::string expected;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (tidy(text) == words[i]) return i;
        expected += (i == 0 ? "" : i + 1 < words.size() ? ", " : " or ") + words[i];
    }
    refuse(text, expected);
}

std::filesystem::path parse_path(std::string_view text) {
    if (text.empty()) throw InputError("found an empty name, expected a file");
    return text;
}

FrameRange parse_frames(std::string_view text) {
    const std::size_t dash = text.find('-');
    const auto first = read_number(text.substr(0, dash), 0, frame_limit);
    const auto last =
        dash == std::string_view::npos ? first : read_number(text.substr(dash + 1), 0, frame_limit);
    if (!first || !last || *last < *first)
        refuse(text, fmt::format("one frame or a rising range such as 0-119, from 0 to the limit of {}",
                                 frame_limit));
    return {*first, *last};
}

Region parse_region(std::string_view text) {
    if (std::ranges::count(text, ',') != 3)
        refuse(text, "LEFT,TOP,WIDTH,HEIGHT in pixels, such as 100,50,320,240");
    const std::vector<std::string> parts = parse_names(text);
    const auto part = [&](int i, int least) {
        return static_cast<int>(parse_whole(parts[i], least, image_side_limit));
    };
    return {part(0, 0), part(1, 0), {part(2, 1), part(3, 1)}};
}

Vec3 parse_point(std::string_view text) {
    if (std::ranges::count(text, ',') != 2) refuse(text, "three numbers joined by commas, such as 0,1.5,-4");
    const std::vector<std::string> parts = parse_names(text);
    const auto part = [&](int i) { return parse_number(parts[i], -largest_magnitude, largest_magnitude); };
    return {part(0), part(1), part(2)};
}

Rgb parse_colour(std::string_view text) {
    if (text.starts_with('#')) {
        unsigned code = 0;
        const char* end = text.data() + text.size();
        if (text.size() != 7 || std::from_chars(text.data() + 1, end, code, 16).ptr != end)
            refuse(text, "six hexadecimal digits, such as #87ceeb");
        const auto part = [&](unsigned shift) {
            return decode_srgb(static_cast<float>(code >> shift & 255U) / 255);
        };
        return {part(16), part(8), part(0)};
    }
    const std::vector<std::string> parts = parse_names(text);
    if (parts.size() != 1 && parts.size() != 3) refuse(text, "one number, or three such as 1,0.9,0.8");
    const auto part = [&](std::size_t i) {
        return static_cast<float>(parse_number(parts[i % parts.size()], 0, largest_magnitude));
    };
    return {part(0), part(1), part(2)};
}

int parse_cpu_split(std::string_view text) {
    if (tidy(text) == "numa") return DeviceChoice::by_numa_node;
    if (tidy(text) == "none") return 1;
    if (const auto parts = read_number(text, 1, count_limit)) return *parts;
    refuse(text, "numa, none or a number of parts");
}

int parse_cpu_lanes(std::string_view text) {
    const int lanes = read_number(text, 1, 16).value_or(0);
    if (lanes != 1 && lanes != 4 && lanes != 8 && lanes != 16) refuse(text, "1, 4, 8 or 16");
    return lanes;
}

std::vector<std::string> split_at_commas(std::string_view text) {
    std::vector<std::string> items;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t comma = std::min(text.find(',', start), text.size());
        items.emplace_back(text.substr(start, comma - start));
        start = comma + 1;
    }
    return items;
}

std::string without_blanks(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return std::string(text.substr(0, text.find_last_not_of(" \t") + 1));
}

std::vector<std::string> parse_names(std::string_view text) {
    std::vector<std::string> names = split_at_commas(text);
    for (std::string& name : names) {
        name = tidy(name);
        if (name.empty()) refuse(text, "a list with one item between every two commas");
    }
    return names;
}

std::vector<Assignment<std::string>> parse_group_members(std::string_view text) {
    std::vector<Assignment<std::string>> members;
    for (const std::string& item : split_at_commas(text)) {
        const std::size_t sign = item.find('=');
        if (sign == 0 || (sign == std::string::npos && members.empty()))
            refuse(text, "NAME=LIGHT, such as key=Lamp");
        if (sign == std::string::npos) {
            members.back().value += ',' + item;
        } else {
            members.push_back({without_blanks(item.substr(0, sign)), item.substr(sign + 1)});
        }
    }
    for (Assignment<std::string>& member : members) member.value = without_blanks(member.value);
    return members;
}

std::vector<Assignment<double>> parse_shares(std::string_view text) {
    std::vector<Assignment<double>> shares;
    for (auto& [name, value] : parse_assignments(text, false)) {
        if (value.ends_with('%')) value.pop_back();
        shares.push_back({name, parse_number(value, 0, 1e15)});
    }
    return shares;
}

std::vector<Assignment<int>> parse_counts(std::string_view text, bool bare_allowed) {
    std::vector<Assignment<int>> counts;
    for (const auto& [name, value] : parse_assignments(text, bare_allowed)) {
        counts.push_back({name, static_cast<int>(parse_whole(value, 1, count_limit))});
    }
    return counts;
}

}  // namespace equilux
