#pragma once

#include <string_view>

#include "engine/options/settings.hpp"

// Readers of options' values. Each throws an InputError that says what it found and what it expected.

namespace equilux {

std::uint64_t parse_whole(std::string_view text, std::uint64_t least, std::uint64_t most);
double parse_number(std::string_view text, double least, double most);
TileGrid parse_size(std::string_view text);
/// Which of `words` the text is.
std::size_t parse_word(std::string_view text, const std::vector<std::string>& words);
std::filesystem::path parse_path(std::string_view text);
FrameRange parse_frames(std::string_view text);
Region parse_region(std::string_view text);
Vec3 parse_point(std::string_view text);
/// A linear grey or R,G,B, or sRGB as #RRGGBB.
Rgb parse_colour(std::string_view text);
int parse_cpu_split(std::string_view text);
int parse_cpu_lanes(std::string_view text);
std::vector<std::string> split_at_commas(std::string_view text);
std::string without_blanks(std::string_view text);
std::vector<std::string> parse_names(std::string_view text);
/// A member keeps its case, and any comma that no NAME= follows.
std::vector<Assignment<std::string>> parse_group_members(std::string_view text);
std::vector<Assignment<double>> parse_shares(std::string_view text);
std::vector<Assignment<int>> parse_counts(std::string_view text, bool bare_allowed);

}  // namespace equilux
