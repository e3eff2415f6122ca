#include "engine/system/confinement.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <system_error>
#include <utility>

#include "engine/system/confined_answer.hpp"

namespace equilux::os {

namespace {

void lower_limit(decltype(RLIMIT_AS) resource, std::uint64_t most) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = std::min<std::uint64_t>(limit.rlim_cur, most);
    ::setrlimit(resource, &limit);
}

void confine(std::uint64_t seconds, std::uint64_t bytes) {
    // The program's own handlers and a library's complaints are not for the child's user to see.
    for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGXCPU}) std::signal(signal, SIG_DFL);
    const int nowhere = ::open("/dev/null", O_WRONLY);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, stream);
    std::uint64_t pages_in_use = 0;
    std::ifstream("/proc/self/statm") >> pages_in_use;
    lower_limit(RLIMIT_AS, pages_in_use * ::sysconf(_SC_PAGESIZE) + bytes);
    lower_limit(RLIMIT_CPU, seconds);
#ifdef __linux__
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::prctl(PR_SET_DUMPABLE, 0);
#endif
}

/// All that arrives until the pipe closes, or stays silent for `seconds`.
std::string receive(int pipe, std::uint64_t seconds) {
    std::string bytes;
    std::array<char, 65536> block{};
    for (pollfd waiting{pipe, POLLIN, 0};;) {
        const int ready =
            ::poll(&waiting, 1, static_cast<int>(std::min<std::uint64_t>(seconds, 86400) * 1000));
        const ssize_t count = ready > 0 ? ::read(pipe, block.data(), block.size()) : ready;
        if (count == 0 || (count < 0 && errno != EINTR)) return bytes;
        bytes.append(block.data(), std::max<ssize_t>(count, 0));
    }
}

struct Child {
    pid_t id;
    int pipe;

    Child(pid_t process, int descriptor) : id(process), pipe(descriptor) {}
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        ::close(pipe);
        end();
    }

    /// The signal that ended it, or 0.
    int end() {
        int status = 0;
        if (id > 0 && ::waitpid(id, &status, WNOHANG) == 0) {
            ::kill(id, SIGKILL);
            while (::waitpid(id, &status, 0) < 0 && errno == EINTR) {
            }
        }
        id = 0;
        return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }
};

}  // namespace

TaskResult run_confined(const Task& task, std::string_view input, TaskLimits limits) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) throw std::system_error(last_error(), "pipe");
    for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
    Child child(::fork(), ends[0]);
    const std::error_code cause = last_error();
    if (child.id == 0) {
        confine(limits.processor_seconds, limits.bytes);
        answer_and_exit(task, input, ends[1]);
    }
    ::close(ends[1]);
    if (child.id < 0) throw std::system_error(cause, "cannot start a decoder");

    // The limit is on processor time, so a busy machine gets far longer than that.
    std::string answer = receive(child.pipe, 60 * limits.processor_seconds);
    return read_answer(std::move(answer), child.end() == SIGXCPU);
}

void serve_if_confined(std::span<const std::string> /*arguments*/, std::span<const Task> /*tasks*/) {}

}  // namespace equilux::os
