#pragma once

#include "engine/schedule/tiles.hpp"

namespace equilux {

/// Throws InputError if an image of that size would not fit in memory.
void require_memory_for(TileGrid size, int channels = 3);

}  // namespace equilux
