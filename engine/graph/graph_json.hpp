#pragma once

#include <functional>

#include <nlohmann/json_fwd.hpp>

#include "engine/graph/compiler.hpp"

// docs/graphs.md describes the form.

namespace equilux {

/// Gives the image that a node names, and may rewrite the name to the one that is to be saved.
using ImageFinder = std::function<std::shared_ptr<const TextureImage>(std::string& source)>;

/// Not yet compiled. Throws an InputError that names the node at fault.
ShaderGraph graph_from_json(const nlohmann::json& source, const ImageFinder& find_image);

nlohmann::json graph_to_json(const ShaderGraph& graph);

}  // namespace equilux
