#pragma once

#include <cstdint>
#include <string>

#include "engine/io/import.hpp"
#include "engine/scene/environment.hpp"

namespace equilux {

/// Reads a Radiance .hdr or OpenEXR panorama, or that of a Blender file. Throws InputError.
Environment load_environment(const std::filesystem::path& path, std::vector<std::string>& warnings);

void check_panorama_size(std::int64_t width, std::int64_t height, const Import& import);

/// A map of that size with room for its texels, but with none yet. Refuses one that is over the limit, or
/// that memory cannot hold.
EnvironmentMap empty_panorama(std::int64_t width, std::int64_t height, const Import& import);

EnvironmentMap read_radiance(const Import& import);
EnvironmentMap read_exr(const Import& import);

}  // namespace equilux
