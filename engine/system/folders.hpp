#pragma once

#include <filesystem>

namespace equilux::os {

/// Empty where it is not known.
std::filesystem::path home_folder();
std::filesystem::path program_file();

/// Where all of this user's programs keep such files.
std::filesystem::path cache_home();
std::filesystem::path config_home();

}  // namespace equilux::os
