#pragma once

#include <string>

namespace equilux {

/// Such as "2:05".
std::string format_duration(double seconds);
/// Such as "4.9 G samples/s".
std::string format_rate(double samples_per_second);

}  // namespace equilux
