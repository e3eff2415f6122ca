#include "app/common/units.hpp"

#include <cmath>

#include <fmt/core.h>

namespace equilux {

std::string format_duration(double seconds) {
    const auto whole = std::llround(seconds);
    if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
    return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string format_rate(double samples_per_second) {
    if (samples_per_second >= 1e9) return fmt::format("{:.2f} G samples/s", samples_per_second / 1e9);
    if (samples_per_second >= 1e6) return fmt::format("{:.1f} M samples/s", samples_per_second / 1e6);
    return fmt::format("{:.1f} k samples/s", samples_per_second / 1e3);
}

}  // namespace equilux
