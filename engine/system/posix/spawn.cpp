#include "engine/system/posix/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <system_error>

namespace equilux::os {

namespace {

std::vector<char*> null_ended(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
    return pointers;
}

}  // namespace

pid_t spawn(const std::filesystem::path& program, std::vector<std::string> arguments,
            std::vector<std::string> environment, int input, const std::filesystem::path& log) {
    arguments.insert(arguments.begin(), program.string());
    const std::vector<char*> words = null_ended(arguments), variables = null_ended(environment);

    posix_spawn_file_actions_t files;
    ::posix_spawn_file_actions_init(&files);
    if (input >= 0) ::posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    if (input < 0) ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
    ::posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    std::error_code none;
    for (const auto& open : std::filesystem::directory_iterator("/dev/fd", none)) {
        const int descriptor = std::stoi(open.path().filename());
        if (descriptor > STDERR_FILENO) ::posix_spawn_file_actions_addclose(&files, descriptor);
    }
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t child = 0;
    const int failure =
        ::posix_spawnp(&child, program.c_str(), &files, &attributes, words.data(), variables.data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&files);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), program.string());
    return child;
}

}  // namespace equilux::os
