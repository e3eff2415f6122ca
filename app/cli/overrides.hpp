#pragma once

#include <vector>

#include "app/cli/options.hpp"
#include "engine/render/render.hpp"

namespace equilux {

/// --share, --work-group and --compute-units, with their ids resolved.
struct Overrides {
    std::vector<Share> shares;
    std::vector<WorkerSettings> settings;  ///< One for each worker.

    bool any() const;
    void apply_to(Render& render) const;
};

/// Throws InputError for an id that names none of `workers`, or for shares that cannot hold.
Overrides resolve_overrides(const Options& options, const std::vector<WorkerInfo>& workers);

}  // namespace equilux
