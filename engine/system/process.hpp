#pragma once

#include <filesystem>
#include <future>
#include <string>
#include <string_view>
#include <vector>

namespace equilux::os {

/// For the start of a program: the terminal takes UTF-8 and escape codes, and a closed pipe or a full disk is
/// an error like any other.
void prepare_process();
/// Puts the terminal back, and ends the process with no destructor run.
[[noreturn]] void exit_at_once(int code);

/// From now on the first Ctrl-C, SIGTERM or closing of the terminal is only noted, so that the picture can be
/// written.
void catch_stop_signals();
/// 128 plus its number once such a signal has come, and otherwise 0.
int stop_signal_exit_code();

bool standard_error_is_terminal();

/// Lets everything else run before the calling thread, and before any that it starts afterwards.
void lower_thread_priority();

/// The same, for the start of a process that start_detached() began.
void lower_detached_priority();

int process_id();

/// Such as "Linux 6.1.0 x86_64".
std::string system_name();

/// Quoted, if need be, so that the system's usual shell takes it as one argument.
std::string shell_word(std::string_view word);

/// Starts a program that may outlive this one. It shares no file, pipe or terminal with this process, so
/// nobody who waits for this one waits for it too, and Ctrl-C does not reach it. The future is ready once it
/// has ended, and can be dropped sooner. No argument may hold a quote or a backslash. `environment` holds
/// NAME=VALUE, except on Windows, where the present one is inherited. Throws std::system_error.
std::future<void> start_detached(const std::filesystem::path& program, std::vector<std::string> arguments,
                                 std::vector<std::string> environment);

}  // namespace equilux::os
