#pragma once

#include <filesystem>
#include <future>
#include <string>
#include <vector>

namespace equilux::os {

/// Starts a program that may outlive this one. It shares no file, pipe or terminal with this process, so
/// nobody who waits for this one waits for it too, and Ctrl-C does not reach it. The future is ready once it
/// has ended, and can be dropped sooner. No argument may hold a quote or a backslash. `environment` holds
/// NAME=VALUE, and is empty for the present one. Throws std::system_error.
std::future<void> start_detached(const std::filesystem::path& program, std::vector<std::string> arguments,
                                 std::vector<std::string> environment = {});

}  // namespace equilux::os
