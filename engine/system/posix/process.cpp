#include "engine/system/process.hpp"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <fstream>

#include <fmt/core.h>

namespace equilux::os {

namespace {

std::atomic<int> stop_signal{0};
std::atomic<std::int64_t> first_signal_milliseconds{0};

void note_stop_signal(int signal) {
    // `timeout` signals its child and then its whole group, which is one request. A person takes longer.
    constexpr std::int64_t same_request_milliseconds = 500;
    timespec time{};
    ::clock_gettime(CLOCK_MONOTONIC, &time);  // a signal handler may call this
    const std::int64_t now = std::int64_t{time.tv_sec} * 1000 + time.tv_nsec / 1'000'000;
    if (std::int64_t first = 0; first_signal_milliseconds.compare_exchange_strong(first, now)) {
        stop_signal = signal;
    } else if (signal == SIGINT && now - first > same_request_milliseconds) {
        std::_Exit(128 + signal);  // a second Ctrl-C means now; a job manager may repeat the others
    }
}

/// Read at launch, before any runtime has put a handler of its own in place.
const bool under_nohup = [] {
    struct sigaction inherited{};
    return sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler == SIG_IGN;
}();

}  // namespace

void prepare_process() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);  // so that `ulimit -f` acts like a full disk
}

void exit_at_once(int code) {
    std::_Exit(code);
}

void catch_stop_signals() {
    struct sigaction action{};
    action.sa_handler = note_stop_signal;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    if (!under_nohup) sigaction(SIGHUP, &action, nullptr);
}

int stop_signal_exit_code() {
    return stop_signal == 0 ? 0 : 128 + stop_signal;
}

bool standard_error_is_terminal() {
    return ::isatty(STDERR_FILENO) != 0;
}

void lower_thread_priority() {
    // On Linux, each thread has a priority of its own.
    ::setpriority(PRIO_PROCESS, 0, 19);
}

void lower_detached_priority() {
    lower_thread_priority();
    // Linux shares the CPU among sessions first, and such a process is a session by itself.
    std::ofstream("/proc/self/autogroup") << 19;
}

int process_id() {
    return ::getpid();
}

std::string system_name() {
    utsname system{};
    ::uname(&system);
    return fmt::format("{} {} {}", system.sysname, system.release, system.machine);
}

std::string shell_word(std::string_view word) {
    const auto plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("+,-./:=_").find(letter) != std::string::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
    std::string text = "'";
    for (const char letter : word) {
        // A terminal obeys a pasted control character, even between quotes.
        const bool control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
        text += control          ? fmt::format(R"('$'\x{:02x}'')", int{letter})
                : letter == '\'' ? R"('\'')"
                                 : std::string(1, letter);
    }
    return text + "'";
}

}  // namespace equilux::os
