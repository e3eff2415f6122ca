#pragma once

// Every header that host_kernels.hpp needs. A build for newer processors includes them before it widens its
// instruction set, or the linker might give its copies of their inline functions to the whole program.

#include "engine/host_kernels/host_launch.hpp"
#include "engine/host_kernels/lane_headers.hpp"
#include "engine/host_kernels/ray_hits.hpp"
#include "engine/pack/rows.hpp"
#include "engine/pack/table_index.hpp"
