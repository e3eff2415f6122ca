#pragma once

#include <functional>

#include <nlohmann/json_fwd.hpp>

#include "engine/graph/compiler.hpp"

// docs/graphs.md describes the form.

namespace equilux {

/// These give what a node's "image" and its "ies" stand for: for the second, the profile's text.
using ImageFinder = std::function<std::shared_ptr<const TextureImage>(const std::string& source)>;
using ProfileFinder = std::function<std::string(const std::string& source)>;

/// Not yet compiled. Throws an InputError that names the node at fault.
ShaderGraph graph_from_json(const nlohmann::json& source, const ImageFinder& find_image,
                            const ProfileFinder& find_profile);

}  // namespace equilux
