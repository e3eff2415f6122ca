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

double seconds_since_launch();

/// A line for standard output, and two for standard error. Names in them cannot command a terminal.
/// A closed pipe is no reason to lose a render, so these never throw.
void say(std::string_view text);
void note(std::string_view text);
void warn(std::string_view text);

}  // namespace equilux
