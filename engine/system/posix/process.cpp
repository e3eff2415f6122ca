#include "engine/system/process.hpp"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <csignal>
#include <cstdlib>

#include <fmt/core.h>

namespace equilux::os {

namespace {

std::atomic<int> stop_signal{0};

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
    action.sa_handler = [](int signal) {
        // A second Ctrl-C means now. SIGTERM may well come twice, from a shell and from a job manager.
        if (stop_signal.exchange(signal) != 0 && signal == SIGINT) std::_Exit(128 + signal);
    };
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
