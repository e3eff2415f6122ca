#pragma once

// The `medium` line, and the options that only a `volume` line has.

#include "engine/io/scn/scn_graphs.hpp"

namespace equilux {

/// Reads the rest of a `medium` line.
MeshMaterial read_atmosphere(TextLines& lines, ScnGraphs& graphs, const std::filesystem::path& referrer,
                             std::vector<std::string>& warnings);
std::string atmosphere_line(const MeshMaterial& atmosphere, const std::filesystem::path& folder);

/// Reads the values of an option that changes a volume's graph, and refuses any other.
void read_volume_option(TextLines& lines, ScnGraphs& graphs, const std::string& option,
                        std::shared_ptr<const ShaderGraph>& graph);

}  // namespace equilux
