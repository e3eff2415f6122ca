#include "engine/system/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <thread>

namespace equilux::os {

namespace {

std::vector<char*> null_ended(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
    return pointers;
}

}  // namespace

std::future<void> start_detached(const std::filesystem::path& program, std::vector<std::string> arguments,
                                 std::vector<std::string> environment) {
    arguments.insert(arguments.begin(), program.string());
    const std::vector<char*> words = null_ended(arguments), variables = null_ended(environment);

    posix_spawn_file_actions_t files;
    ::posix_spawn_file_actions_init(&files);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        ::posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    std::error_code none;
    for (const auto& open : std::filesystem::directory_iterator("/dev/fd", none)) {
        const int descriptor = std::atoi(open.path().filename().c_str());
        if (descriptor > STDERR_FILENO) ::posix_spawn_file_actions_addclose(&files, descriptor);
    }
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t child = 0;
    const int failure = ::posix_spawn(&child, program.c_str(), &files, &attributes, words.data(),
                                      environment.empty() ? environ : variables.data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&files);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), program.string());

    std::packaged_task<void()> wait([child] {
        while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
        }
    });
    std::future<void> ended = wait.get_future();
    std::thread(std::move(wait)).detach();
    return ended;
}

}  // namespace equilux::os
