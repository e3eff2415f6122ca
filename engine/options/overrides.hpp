#pragma once

#include <string>
#include <vector>

#include "engine/options/settings.hpp"
#include "engine/render/render.hpp"

namespace equilux {

/// --share, --work-group and --compute-units, with their ids resolved.
struct Overrides {
    std::vector<Share> shares;
    std::vector<WorkerSettings> settings;  ///< One for each worker.
    std::vector<std::string> warnings;     ///< Of what was asked for a GPU, when there is none.

    bool any() const;
    void apply_to(Render& render) const;
};

/// Without the substitutes, which follow their principals.
std::vector<WorkerInfo> workers_of(const Render& render);

/// Throws InputError for an id that names none of `workers`, or for shares that cannot hold.
Overrides resolve_overrides(const RenderSettings& settings, const std::vector<WorkerInfo>& workers);

}  // namespace equilux
