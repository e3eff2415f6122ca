#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/device/device.hpp"
#include "engine/device/topology.hpp"

namespace equilux {

/// What one rank could use, if it had its host to itself.
struct Survey {
    std::string host;
    std::vector<int> cpus;  ///< Those that it may run on.
    std::vector<Device> devices;
    CpuBinding binding;
};

/// A warning if the launcher has bound the ranks so that CPUs stay idle, or a rank has only one core for its
/// rendering, its GPUs' threads and its messages.
std::optional<std::string> binding_warning(const std::vector<Survey>& ranks);

/// For each rank and each of its devices, the compute units to use: 0 if the device is left to another rank.
/// A GPU goes to one of the ranks that see it. Ranks that run on the same CPUs are dealt its cores, and share
/// a core only if they would otherwise have nothing to do.
std::vector<std::vector<int>> divide_hosts(const std::vector<Survey>& ranks);

/// The names from --devices that concern one rank, as its own machine knows them: rank1.gpu0 is rank 1's
/// gpu0. Throws InputError for a rank that there is not.
std::vector<std::string> names_for_rank(const std::vector<std::string>& names, int rank, int rank_count);

}  // namespace equilux
