#pragma once

// The headers that host_lanes.hpp needs: see host_prelude.hpp.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <climits>
#include <cmath>
#include <cstdint>

#include "engine/host_kernels/fused_multiply_add.hpp"
#include "kernels/graph/closures.h"
#include "kernels/graph/point.h"
#include "kernels/learn/layout.h"
#include "kernels/light/records.h"
#include "kernels/medium/layout.h"
#include "kernels/photon/layout.h"
#include "kernels/types.h"
