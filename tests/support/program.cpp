#include "tests/support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "engine/base/files.hpp"
#include "engine/system/posix/environment.hpp"

namespace equilux::test {

namespace {

std::vector<std::string> environment_of(const Command& command) {
    std::vector<std::string> entries;
    for (const std::string& entry : os::copy_of_environment()) {
        if (!command.environment.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
    }
    for (const auto& [name, value] : command.environment) {
        if (value) entries.push_back(name + "=" + *value);
    }
    return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
    return pointers;
}

}  // namespace

Process::Process(const Command& command) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, (streams_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, (streams_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
    std::array<int, 2> pipe_ends{};
    if (command.closed_pipe) {
        if (::pipe2(pipe_ends.data(), O_CLOEXEC) != 0)
            throw std::system_error(errno, std::generic_category());
        ::close(pipe_ends[0]);
        for (const int stream : {1, 2}) posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], stream);
    }

    // A test started in the background inherits an ignored SIGINT, which must not reach the program.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

    const std::vector<std::string> environment = environment_of(command);
    const int error = posix_spawnp(&id_, command.words.at(0).c_str(), &actions, &attributes,
                                   pointers_to(command.words).data(), pointers_to(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (command.closed_pipe) ::close(pipe_ends[1]);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command.words[0]);
}

Process::~Process() {
    if (!running()) return;
    ::kill(-id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
    if (!code_) ::kill(id_, number);
}

bool Process::running() {
    int status = 0;
    if (!code_ && ::waitpid(id_, &status, WNOHANG) == id_) {
        code_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    }
    return !code_;
}

std::string Process::out() const {
    return read_file(streams_ / "out");
}

std::string Process::err() const {
    return read_file(streams_ / "err");
}

void Process::wait_until(const std::function<bool()>& ready) {
    const auto deadline = std::chrono::steady_clock::now() + time_limit;
    while (true) {
        const bool ended = !running();
        if (ready()) return;
        if (ended)
            throw std::runtime_error("the program ended with " + std::to_string(*code_) + ": " + err());
        if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("timed out: " + err());
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
    }
}

Outcome Process::wait() {
    wait_until([this] { return !running(); });
    return {*code_, out(), err()};
}

std::filesystem::path program_path() {
    return EQUILUX_PROGRAM;
}

Command equilux_command(std::vector<std::string> arguments, decltype(Command::environment) environment) {
    arguments.insert(arguments.begin(), program_path());
    return {std::move(arguments), std::move(environment)};
}

Outcome run(const Command& command) {
    return Process(command).wait();
}

}  // namespace equilux::test
