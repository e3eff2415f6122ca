#include "engine/system/process.hpp"

#include "engine/system/windows/win32.hpp"

#include <timeapi.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

namespace equilux::os {

namespace {

std::atomic<int> stop_signal{0};

/// The console outlives the program, and keeps what is set in it.
const UINT console_code_page = ::GetConsoleOutputCP();

/// Windows calls it on a thread of its own.
BOOL WINAPI note_console_event(DWORD event) {
    if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) {
        if (stop_signal.exchange(SIGINT) != 0) exit_at_once(128 + SIGINT);  // a second one means now
        return TRUE;
    }
    // The console is closing. The process ends when this returns, or else after about five seconds.
    stop_signal = SIGTERM;
    ::Sleep(INFINITE);
    return TRUE;
}

}  // namespace

void prepare_process() {
    ::SetConsoleOutputCP(CP_UTF8);
    std::setvbuf(stderr, nullptr, _IONBF, 0);  // Windows buffers it when it is redirected
    const HANDLE errors = ::GetStdHandle(STD_ERROR_HANDLE);
    if (DWORD mode = 0; ::GetConsoleMode(errors, &mode) != FALSE)
        ::SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    // A GPU is polled between sleeps, and the shortest would otherwise be 16 ms.
    ::timeBeginPeriod(1);
}

void exit_at_once(int code) {
    ::SetConsoleOutputCP(console_code_page);
    // _Exit() would still unload the drivers, and wait for one that has hung.
    ::TerminateProcess(::GetCurrentProcess(), code);
    std::_Exit(code);
}

void catch_stop_signals() {
    [[maybe_unused]] static const BOOL once = ::SetConsoleCtrlHandler(note_console_event, TRUE);
}

int stop_signal_exit_code() {
    return stop_signal == 0 ? 0 : 128 + stop_signal;
}

bool standard_error_is_terminal() {
    DWORD mode = 0;
    return ::GetConsoleMode(::GetStdHandle(STD_ERROR_HANDLE), &mode) != FALSE &&
           (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

void lower_thread_priority() {
    // A thread does not inherit its starter's priority, so the whole process gives way.
    ::SetPriorityClass(::GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS);
}

void lower_detached_priority() {
    ::SetPriorityClass(::GetCurrentProcess(), IDLE_PRIORITY_CLASS);
}

int process_id() {
    return static_cast<int>(::GetCurrentProcessId());
}

std::string system_name() {
    OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof version};
    ::GetVersionExW(&version);
    return fmt::format("Windows {}.{}.{}", version.dwMajorVersion, version.dwMinorVersion,
                       version.dwBuildNumber);
}

std::string shell_word(std::string_view word) {
    const auto plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view(R"(+-./\:=_)").find(letter) != std::string::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
    std::string text = "\"";
    for (const char letter : word) {
        // No name of a file holds a quote or a control character, and the Command Prompt cannot escape them.
        text += letter == '"' || static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
    }
    return text + '"';
}

}  // namespace equilux::os
