#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "app/cli/commands.hpp"
#include "app/common/process.hpp"
#include "engine/backends/opencl/compiler_process.hpp"
#include "engine/cluster/cluster.hpp"
#include "engine/system/opencl.hpp"
#include "engine/system/process.hpp"

namespace equilux {

namespace {

int render_on_ranks(Network& network, const Options& options) {
    if (options.command != Command::Render)
        throw InputError("equilux-mpi only renders; use: mpirun equilux-mpi render [SCENE] -o picture.png");
    std::thread([&network] {
        await_stop_request(network);
        if (os::stop_signal_exit_code() == 0) ::kill(::getpid(), SIGTERM);
    }).detach();
    return render_command(options, [&](const DeviceChoice& choice, const Warn& note_warning) {
        return enlist_ranks(network, choice, note_warning);
    });
}

/// A rank that died of a signal would end the job before rank 0 had saved, so it asks rank 0 to stop instead.
/// SIGINT is not passed on: it reaches every rank, and rank 0 would take it for a second one.
bool was_told_to_stop() {
    os::catch_stop_signals();  // again and again, because LLVM installs handlers of its own
    return os::stop_signal_exit_code() != 0 && os::stop_signal_exit_code() != 128 + SIGINT;
}

}  // namespace

}  // namespace equilux

int main(int argc, char** argv) {
    using namespace equilux;
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    serve_if_compiler(arguments);
    os::prepare_opencl();  // MPI may start the OpenCL loader, to map the machine
    Network& network = *new Network;
    if (network.rank() != 0) {
        serve_rank(network, was_told_to_stop);
        // The job's exit code is rank 0's. Any other would have mpirun kill rank 0 too.
        std::_Exit(0);
    }
    run_program(
        arguments, [&](const Options& options) { return render_on_ranks(network, options); },
        [&](int code) { dismiss_ranks(network, code, warn); });
}
