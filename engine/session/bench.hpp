#pragma once

#include "engine/session/session.hpp"

namespace equilux {

struct BenchChoice {
    bool sweep = false;    ///< Also time each work-group size.
    bool scaling = false;  ///< Also time 1, 2, 4... compute units.
};

/// Times each of the session's devices alone, and then all together, for 3 s each unless the settings give a
/// limit. The listener hears of each step, and sees the progress of the warm-up only.
BenchResults run_bench(Session& session, const Scene& scene, RenderSettings settings, BenchChoice choice,
                       const Listener& listener);

}  // namespace equilux
