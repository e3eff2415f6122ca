#include "engine/system/child_process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <fmt/core.h>

#include "engine/system/files.hpp"
#include "engine/system/posix/environment.hpp"
#include "engine/system/posix/spawn.hpp"

namespace equilux::os {

struct ChildProcess::Handles {
    ~Handles() {
        for (const int end : input) ::close(end);
    }

    std::array<int, 2> input{-1, -1};  // the reading end is kept too, so that no write raises SIGPIPE
    pid_t id = 0;
};

ChildProcess::ChildProcess(const Launch& launch) : handles_(std::make_unique<Handles>()) {
    std::vector<std::string> environment = copy_of_environment();
    std::erase_if(environment, [&](const std::string& entry) {
        return launch.environment.contains(entry.substr(0, entry.find('=')));
    });
    for (const auto& [name, value] : launch.environment)
        environment.push_back(fmt::format("{}={}", name, value));
    if (::pipe2(handles_->input.data(), O_CLOEXEC) != 0) throw std::system_error(last_error(), "pipe");
    handles_->id =
        spawn(launch.program, launch.arguments, std::move(environment), handles_->input[0], launch.log);
}

ChildProcess::~ChildProcess() {
    ::kill(-handles_->id, SIGKILL);
    while (::waitpid(handles_->id, nullptr, 0) < 0 && errno == EINTR) {
    }
}

void ChildProcess::write(std::string_view text) const {
    write_all(handles_->input[1], text);
}

std::optional<std::string> ChildProcess::ending() const {
    // It is not reaped yet, so that no other process can take its number.
    siginfo_t how{};
    if (::waitid(P_PID, handles_->id, &how, WEXITED | WNOHANG | WNOWAIT) != 0) return "ended";
    if (how.si_pid == 0) return std::nullopt;
    return how.si_code == CLD_EXITED ? fmt::format("ended with code {}", how.si_status)
                                     : fmt::format("was ended by a signal ({})", ::strsignal(how.si_status));
}

}  // namespace equilux::os
