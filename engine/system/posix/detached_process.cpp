#include "engine/system/process.hpp"

#include <sys/wait.h>

#include <cerrno>
#include <thread>

#include "engine/system/posix/spawn.hpp"

namespace equilux::os {

std::future<void> start_detached(const std::filesystem::path& program, std::vector<std::string> arguments,
                                 std::vector<std::string> environment) {
    const pid_t child = spawn(program, std::move(arguments), std::move(environment), -1, "/dev/null");
    std::packaged_task<void()> wait([child] {
        while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
        }
    });
    std::future<void> ended = wait.get_future();
    std::thread(std::move(wait)).detach();
    return ended;
}

}  // namespace equilux::os
