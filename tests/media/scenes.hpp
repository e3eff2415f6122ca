#pragma once

#include <fmt/core.h>

#include "tests/light/studio.hpp"

namespace equilux::test {

/// It looks straight down on the origin, through a hole a fiftieth wide.
inline const std::string narrow_view = "camera 0 30 0  0 0 0\northographic 0.02\nnear 0\nmaxdepth 1024\n";
/// It sees all of a ball of radius 1.
inline const std::string whole_view = "camera 0 0 5  0 0 0\northographic 2\nmaxdepth 1024\n";
inline const std::string white_sky = "environment colour 1 1 1\n";

}  // namespace equilux::test
