#pragma once

#include <functional>
#include <string_view>

#include "app/common/options.hpp"

namespace equilux {

/// Parses the arguments, runs the command, and turns its exceptions into a message and an exit code.
/// It leaves without running destructors, since a thread may still be inside a driver.
[[noreturn]] void run_program(std::vector<std::string> arguments,
                              const std::function<int(const Options&)>& command,
                              const std::function<void(int code)>& before_exit = {});

/// From now on the first SIGINT, SIGTERM or SIGHUP is only noted, so that the picture can be written.
void catch_stop_signals();
/// 128 plus its number once such a signal has come, and otherwise 0.
int stop_signal_exit_code();

double seconds_since_launch();

/// A line for standard output, and two for standard error. Names in them cannot command a terminal.
/// A closed pipe is no reason to lose a render, so these never throw.
void say(std::string_view text);
void note(std::string_view text);
void warn(std::string_view text);

}  // namespace equilux
