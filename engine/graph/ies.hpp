#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace equilux {

/// The table of an `ies` node, from the text of an IES LM-63 file. Throws InputError for a bad or huge one.
///
/// The first row has the numbers of azimuths and of inclinations from straight down. A list of floats
/// follows, four to a row: those angles, rising and in radians, and then for each azimuth the brightness at
/// each inclination, in Cycles' units. That grid has a border for the spline to read, which is 0 except past
/// straight down.
std::vector<std::array<float, 4>> ies_table(std::string_view text);

}  // namespace equilux
