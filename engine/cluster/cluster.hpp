#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/backends/devices.hpp"
#include "engine/cluster/network.hpp"

// Rank 0 reads the command line and every file, and prints every message. The other ranks lend their devices.

namespace equilux {

/// On rank 0, at most once: a worker for each device of each rank, with ids such as rank1.gpu0. A rank with
/// no usable device, or no answer, gets a warning. Throws InputError if the choice does not fit some machine.
std::vector<std::unique_ptr<Worker>> enlist_ranks(Network& network, const DeviceChoice& choice,
                                                  const Warn& warn);

/// On rank 0: returns when some rank asks for the render to stop.
void await_stop_request(Network& network);

/// On rank 0, as the program ends, whether or not the ranks were enlisted. If one does not answer, MPI could
/// never finish, so the job is aborted with that exit code.
void dismiss_ranks(Network& network, int exit_code, const Warn& warn);

/// On the other ranks: serves until dismissed, asking `should_stop` ten times a second. Threads may be left
/// inside drivers, so the program must then leave by std::_Exit.
void serve_rank(Network& network, const std::function<bool()>& should_stop);

}  // namespace equilux
