#include "engine/io/isolated.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <new>
#include <system_error>

namespace equilux {

namespace {

/// The child's last byte.
enum Verdict : char { Decoded = 'D', Refused = 'R', OutOfMemory = 'M' };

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
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::uint64_t pages_in_use = 0;
    std::ifstream("/proc/self/statm") >> pages_in_use;
    lower_limit(RLIMIT_AS, pages_in_use * ::sysconf(_SC_PAGESIZE) + bytes);
    lower_limit(RLIMIT_CPU, seconds);
    ::prctl(PR_SET_DUMPABLE, 0);
}

void send(int pipe, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(pipe, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) ::_exit(1);
        bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
}

/// The answer is its bytes, their count, and the verdict.
[[noreturn]] void answer(int pipe, const std::function<std::string()>& decode) noexcept {
    std::string bytes;
    char verdict = Decoded;
    try {
        bytes = decode();
    } catch (const std::bad_alloc&) {
        verdict = OutOfMemory;
    } catch (const std::exception& error) {
        bytes = error.what();
        verdict = Refused;
    }
    send(pipe, bytes);
    send(pipe, fmt::format("{:016x}{}", bytes.size(), verdict));
    ::_exit(0);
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

std::string decode_isolated(const Import& import, std::string_view what, std::size_t input_size,
                            const std::function<std::string()>& decode) {
    const std::uint64_t seconds = 5 + input_size / 100'000, memory = 2 * import.expansion_limit();
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    Child child(::fork(), ends[0]);
    const int cause = errno;
    if (child.id == 0) {
        confine(seconds, memory);
        answer(ends[1], decode);
    }
    ::close(ends[1]);
    if (child.id < 0) throw std::system_error(cause, std::generic_category(), "cannot start a decoder");

    // The limit is on processor time, so a busy machine gets far longer than that.
    std::string bytes = receive(child.pipe, 60 * seconds);
    const int signal = child.end();
    constexpr std::size_t trailer = 17;
    if (bytes.size() < trailer || bytes.compare(bytes.size() - trailer, trailer - 1,
                                                fmt::format("{:016x}", bytes.size() - trailer)) != 0) {
        if (signal == SIGXCPU)
            import.fail("damaged {}: it was not decoded within the limit of {} s", what, seconds);
        import.fail("damaged {}: its decoder broke down", what);
    }
    const char verdict = bytes.back();
    bytes.resize(bytes.size() - trailer);
    if (verdict == OutOfMemory) {
        import.fail(
            "the {} needs more memory than is available, or than the limit of {} MiB for a file of its size",
            what, memory >> 20U);
    }
    if (verdict != Decoded) import.fail("damaged or truncated {}: {}", what, bytes);
    return bytes;
}

}  // namespace equilux
