#pragma once

#include <filesystem>
#include <map>

#include "engine/scene/shader_graph.hpp"

namespace equilux {

/// Reads shader graphs from JSON files. Each graph, and each image, is read once.
class GraphFiles {
public:
    /// Throws an InputError that names the file.
    std::shared_ptr<const ShaderGraph> load(const std::filesystem::path& path);

private:
    ShaderGraph read(const std::filesystem::path& path);

    std::map<std::filesystem::path, std::shared_ptr<const ShaderGraph>> graphs_;
    std::map<std::filesystem::path, std::shared_ptr<const TextureImage>> images_;
};

}  // namespace equilux
