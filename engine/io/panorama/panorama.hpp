#pragma once

#include <string>

#include "engine/io/import.hpp"
#include "engine/scene/environment.hpp"

namespace equilux {

/// Reads a Radiance .hdr or OpenEXR panorama. Throws InputError.
Environment load_environment(const std::filesystem::path& path, std::vector<std::string>& warnings);

}  // namespace equilux
