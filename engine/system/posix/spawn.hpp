#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace equilux::os {

/// Starts a program in a session of its own, with none of this process's files but `input`, which may be -1
/// for none. `environment` holds NAME=VALUE. Throws std::system_error.
pid_t spawn(const std::filesystem::path& program, std::vector<std::string> arguments,
            std::vector<std::string> environment, int input, const std::filesystem::path& log);

}  // namespace equilux::os
