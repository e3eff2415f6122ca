#pragma once

// Drivers set variables as they start, while other threads read the environment. Before version 2.41, glibc's
// setenv() then frees the list that those are reading. These functions never free a list or a string.

#include <string>
#include <string_view>
#include <vector>

namespace equilux::os {

/// Each entry is NAME=value.
std::vector<std::string> copy_of_environment();

/// As setenv().
void set_variable(std::string_view name, std::string_view value, bool overwrite);

/// As putenv(): the environment holds `entry` itself, which is NAME=value.
void put_variable(char* entry, bool overwrite);

}  // namespace equilux::os
