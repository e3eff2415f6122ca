#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/images/image_set.hpp"

namespace equilux {

/// A .gltf or .glb file taken apart. tinygltf would open any path that a file names, copy every buffer, and
/// refuse what compression leaves out, so it is given only the rest of the JSON.
struct GltfContainer {
    struct Image {
        std::string uri;  ///< Empty if it is embedded.
        std::string_view bytes;
        int view = -1;
    };

    explicit GltfContainer(Import& import);

    std::string json;  ///< Without buffers and images, and with 4.0 written as 4.
    /// The animations, which are not in `json`, with the materials and lights that they may refer to. Empty
    /// if there are none. tinygltf would drop the channels of KHR_animation_pointer.
    std::string animation_json;
    /// Nothing for a buffer that only stands in for compressed data.
    std::vector<std::optional<std::string_view>> buffers;
    std::vector<Image> images;
    std::set<int> material_textures;  ///< Those that materials use, other than for occlusion.
    std::deque<std::string> storage;  ///< What the views point into.
};

/// Refuses a required extension that could change the model's shape, and warns of any other that is unknown.
void check_gltf_extensions(const std::vector<std::string>& required, const std::vector<std::string>& used,
                           Import& import);

}  // namespace equilux
