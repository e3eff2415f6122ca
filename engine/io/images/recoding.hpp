#pragma once

#include <algorithm>
#include <map>

#include "engine/scene/model.hpp"

namespace equilux {

inline bool has_alpha(const TextureImage& image) {
    return std::ranges::any_of(image.texels, [](Texel texel) { return texel[3] != 255; });
}

/// A map reads one channel of its image as it is. Other formats' maps need copies with their texels changed.
class RecodedImages {
public:
    explicit RecodedImages(SharedList<TextureImage>& images) : images_(images) {}

    /// The place of a copy with `change` made to each texel. Those who give the same `use` and `factor` share
    /// it.
    int recoded(int image, std::string_view use, float factor, const auto& change) {
        const auto [entry, is_new] =
            copies_.emplace(std::tuple{image, use, factor}, static_cast<int>(images_.size()));
        if (is_new) {
            TextureImage copy = images_[image];
            std::ranges::for_each(copy.texels, change);
            images_.push_back(std::move(copy));
        }
        return entry->second;
    }

    /// The image itself if it has an alpha channel, or else a copy with its brightness as alpha.
    int opacity_image(int image) {
        if (has_alpha(images_[image])) return image;
        return recoded(image, "opacity", 1, [](Texel& texel) { texel[3] = texel[1]; });
    }

    /// For a map that multiplies a Phong material's specular colour, whose brightness is `factor`.
    int specular_image(int image, float factor);

private:
    SharedList<TextureImage>& images_;
    std::map<std::tuple<int, std::string_view, float>, int> copies_;
};

}  // namespace equilux
