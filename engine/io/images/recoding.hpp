#pragma once

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/scene/model.hpp"

namespace equilux {

inline bool has_alpha(const TextureImage& image) {
    return any_texel(image, [](auto texel) { return texel[3] != 255; });
}

/// A map reads one channel of its image as it is. Other formats' maps need copies with their texels changed.
class RecodedImages {
public:
    static constexpr int green = 1, alpha = 3;

    explicit RecodedImages(SharedList<TextureImage>& images) : images_(images) {}

    /// The place of a copy in which one channel is `level_of` each texel, on the scale of with_levels().
    /// Those who give the same `use` and `factor` share it.
    int recoded(int image, std::string_view use, float factor, int channel, const auto& level_of) {
        const auto [entry, is_new] =
            copies_.emplace(std::tuple{image, use, factor}, static_cast<int>(images_.size()));
        if (is_new) {
            TextureImage copy = images_[image];
            for (const TexelGrid& grid : copy.grids()) {
                Texel* words = &copy.texels[grid.words - copy.texels.data()];
                for (std::size_t i = 0; i < grid.size(); ++i) {
                    const double level =
                        with_levels(grid, i, [&](auto texel) -> double { return level_of(texel); });
                    if (grid.format == TexelFormat::Bytes) {
                        words[i][channel] = std::lrint(level);
                    } else {
                        store_channel(words + i * words_per_texel(grid.format), grid.format, channel,
                                      level / 255);
                    }
                }
            }
            images_.push_back(std::move(copy));
        }
        return entry->second;
    }

    /// The image itself if it has an alpha channel, or else a copy with its brightness as alpha.
    int opacity_image(int image) {
        if (has_alpha(images_[image])) return image;
        return recoded(image, "opacity", 1, alpha, [](auto texel) { return texel[1]; });
    }

    /// For a map that multiplies a Phong material's specular colour, whose brightness is `factor`.
    int specular_image(int image, float factor);

private:
    SharedList<TextureImage>& images_;
    std::map<std::tuple<int, std::string_view, float>, int> copies_;
};

}  // namespace equilux
