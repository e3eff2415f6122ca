#pragma once

#include <map>

#include "engine/io/fbx/fbx_document.hpp"
#include "engine/io/interchange/stated_materials.hpp"

namespace equilux::fbx {

/// Finds the images that textures name, in the file or beside it. It must outlive their ImageSources.
class Textures {
public:
    explicit Textures(const Document& document);

    /// With no name if the texture leads to no image.
    StatedMap map_of(const Object& texture, const std::string& material);

private:
    ImageSource image_of(const Object& texture);
    std::string_view content_of(const Object& video);

    const Document& document_;
    std::map<std::string_view, const Object*> videos_with_content_;  // by the names of their files
    std::map<const Object*, std::string> decoded_;
};

StatedMaterial read_material(const Document& document, const Object& source, Textures& textures);

}  // namespace equilux::fbx
