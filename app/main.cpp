#include "app/cli/commands.hpp"
#include "app/common/process.hpp"
#include "app/gui/window_command.hpp"

namespace {

int run(const equilux::Options& options) {
    using namespace equilux;
    switch (options.command) {
        case Command::Render:
            wake_devices(options.devices);
            return render_command(options);
        case Command::Devices:
            return devices_command(options);
        case Command::Bench:
            return bench_command(options);
        case Command::Info:
            return info_command(options);
        case Command::Window:
            break;
    }
#ifdef EQUILUX_GUI
    return window_command(options);
#else
    throw std::runtime_error("this build has no window; use: equilux render [SCENE] -o picture.png");
#endif
}

}  // namespace

int main(int argc, char** argv) {
    equilux::run_program({argv + 1, argv + argc}, run);
}
