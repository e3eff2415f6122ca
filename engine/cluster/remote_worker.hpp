#pragma once

#include <memory>
#include <vector>

#include "engine/cluster/network.hpp"
#include "engine/render/worker.hpp"

namespace equilux {

struct RemoteDevice {
    int rank = 0;
    int index = 0;  ///< Among the devices that its rank serves.
    WorkerInfo info;
};

/// Workers that pass their calls to other ranks, where serve_devices() makes them on the real devices.
std::vector<std::unique_ptr<Worker>> make_remote_workers(Network& network,
                                                         const std::vector<RemoteDevice>& devices);

/// Starts a thread for each worker, which answers rank 0 for the rest of the program's life.
void serve_devices(Network& network, std::vector<std::unique_ptr<Worker>> workers);

}  // namespace equilux
