#pragma once

#include "engine/session/session.hpp"

namespace equilux {

struct BenchChoice {
    bool sweep = false;            ///< Also time each work-group size.
    bool scaling = false;          ///< Also time 1, 2, 4... compute units.
    std::vector<int> work_groups;  ///< The sizes for the sweep; by default, those that tuning would try.
};

/// Times each of the session's devices alone, and then all together, for 3 s each unless the settings give a
/// limit. The listener hears of each step, and sees the progress of the warm-up only.
BenchResults run_bench(Session& session, const Scene& scene, RenderSettings settings,
                       const BenchChoice& choice, const Listener& listener);

}  // namespace equilux
