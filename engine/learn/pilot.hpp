#pragma once

#include <vector>

#include "engine/render/worker.hpp"

namespace equilux {

/// Renders the job's whole view on the host, at about this many pixels and with a photon for each, and
/// returns the counters that its samples train. They are the same on every machine, and for every seed.
std::vector<std::uint64_t> render_pilot(const Job& job, const kernel::AimTable& table, int pixels,
                                        std::uint32_t spp);

}  // namespace equilux
