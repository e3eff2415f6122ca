#include "engine/scene/texture_limit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "engine/scene/hierarchy.hpp"
#include "engine/scene/material_parameters.hpp"
#include "engine/scene/shader_graph.hpp"

namespace equilux {

namespace {

using Levels = std::array<float, 256>;

std::uint8_t nearest_level(const Levels& levels, double value) {
    const auto above = std::min<std::size_t>(std::ranges::lower_bound(levels, value) - levels.begin(), 255);
    const bool below_is_nearer = above > 0 && value - levels[above - 1] < levels[above] - value;
    return static_cast<std::uint8_t>(above - (below_is_nearer ? 1 : 0));
}

/// Left, right, top and bottom. The right and the bottom are just outside.
using TexelBox = std::array<std::size_t, 4>;

/// Colours are averaged as light, not as bytes.
Texel mean_texel(const TexelGrid& image, TexelBox box, bool srgb) {
    const auto [left, right, top, bottom] = box;
    const Levels& levels = srgb_levels();
    std::array<double, 4> sums{};
    for (std::size_t y = top; y < bottom; ++y) {
        for (const auto& texel : std::span(image.words + y * image.width + left, right - left)) {
            for (int i = 0; i < 4; ++i)
                sums[i] += srgb && i < 3 ? levels[texel[i]] : static_cast<float>(texel[i]);
        }
    }
    std::array<std::uint8_t, 4> mean{};
    for (int i = 0; i < 4; ++i) {
        const double value = sums[i] / static_cast<double>((right - left) * (bottom - top));
        mean[i] =
            srgb && i < 3 ? nearest_level(levels, value) : static_cast<std::uint8_t>(std::lround(value));
    }
    return mean;
}

/// The same, for shorts and floats.
void store_deep_mean(const TexelGrid& image, TexelBox box, bool srgb, Texel* target) {
    const auto [left, right, top, bottom] = box;
    const int encoded_channels = srgb && image.format == TexelFormat::Shorts ? 3 : 0;
    std::array<double, 4> sums{};
    for (std::size_t y = top; y < bottom; ++y) {
        for (std::size_t x = left; x < right; ++x) {
            const Rgba texel = image.at(y * image.width + x);
            for (int i = 0; i < 4; ++i) sums[i] += i < encoded_channels ? decode_srgb(texel[i]) : texel[i];
        }
    }
    for (int i = 0; i < 4; ++i) {
        const auto mean = static_cast<float>(sums[i] / static_cast<double>((right - left) * (bottom - top)));
        store_channel(target, image.format, i, i < encoded_channels ? encode_srgb(mean) : mean);
    }
}

TextureImage shrunk(const TexelGrid& image, std::size_t side, bool srgb) {
    const std::size_t old_width = image.width, old_height = image.height,
                      longer = std::max({old_width, old_height, side});
    const std::size_t width = std::max<std::size_t>(1, old_width * side / longer),
                      height = std::max<std::size_t>(1, old_height * side / longer);
    const std::size_t words = words_per_texel(image.format);
    TextureImage result{static_cast<int>(width), static_cast<int>(height), Texels(width * height * words),
                        image.format};
    for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < width; ++x) {
            const TexelBox box{x * old_width / width, (x + 1) * old_width / width, y * old_height / height,
                               (y + 1) * old_height / height};
            Texel* target = &result.texels[(y * width + x) * words];
            if (image.format == TexelFormat::Bytes) {
                *target = mean_texel(image, box, srgb);
            } else {
                store_deep_mean(image, box, srgb, target);
            }
        }
    }
    return result;
}

TextureImage shrunk(const TextureImage& image, std::size_t side, bool srgb) {
    if (image.format != TexelFormat::Tiles) return shrunk(image.grids()[0], side, srgb);
    std::map<int, TextureImage> tiles;
    for (const TexelGrid& tile : image.grids()) tiles[tile.udim] = shrunk(tile, side, srgb);
    return tiled_image(std::move(tiles));
}

std::set<std::size_t> srgb_images(const Model& model) {
    std::set<std::size_t> images;
    for (const MeshMaterial& material : model.materials) {
        for (const MaterialMap& map : material_maps()) {
            const Texture& texture = material.*map.member;
            if (texture && map.channels == MapChannels::Srgb) images.insert(texture.image);
        }
    }
    return images;
}

/// What shares a graph or an image goes on sharing it.
class GraphShrinker {
public:
    explicit GraphShrinker(int side) : side_(side) {}

    /// Returns whether it had to be replaced.
    bool limit(std::shared_ptr<const ShaderGraph>& graph) {
        const auto too_large = [&](const GraphNode& node) {
            return node.image && std::max(node.image->width, node.image->height) > side_;
        };
        if (!graph || std::ranges::none_of(graph->nodes, too_large)) return false;
        std::shared_ptr<ShaderGraph>& copy = graphs_[graph];
        if (!copy) {
            copy = std::make_shared<ShaderGraph>(*graph);
            for (GraphNode& node : copy->nodes) {
                if (too_large(node)) replace_image(*copy, node);
            }
            limit(copy->unedited);
        }
        graph = copy;
        return true;
    }

    bool limit(Model& model) {
        bool has_changed = false;
        for (MeshMaterial& material : model.materials) has_changed |= limit(material.graph);
        for (SceneLamp& light : model.node_lights) has_changed |= limit(light.graph);
        return has_changed;
    }

    void limit(ModelEdits& edits) {
        for (auto& [index, material] : edits.materials) limit(material.graph);
        for (auto& [node, light] : edits.lights) limit(light.graph);
        if (!edits.unedited) return;
        if (Model model = *edits.unedited; limit(model))
            edits.unedited = std::make_shared<const Model>(std::move(model));
    }

private:
    void replace_image(ShaderGraph& graph, GraphNode& node) {
        std::shared_ptr<const TextureImage>& small = images_[node.image];
        for (GraphProgram* program : {&graph.surface_program, &graph.shadow_program, &graph.emission_program,
                                      &graph.displacement_program}) {
            for (GraphProgram::ImageSlot& slot : program->images) {
                if (slot.image != node.image.get()) continue;
                if (!small)
                    small = std::make_shared<const TextureImage>(shrunk(*node.image, side_, slot.is_srgb));
                slot.image = small.get();
            }
        }
        if (!small) small = std::make_shared<const TextureImage>(shrunk(*node.image, side_, false));
        node.image = small;
    }

    int side_;
    std::map<std::shared_ptr<const ShaderGraph>, std::shared_ptr<ShaderGraph>> graphs_;
    std::map<std::shared_ptr<const TextureImage>, std::shared_ptr<const TextureImage>> images_;
};

}  // namespace

void limit_textures(Scene& scene, int side, std::span<ModelEdits> edits) {
    const auto too_large = [&](const TextureImage& image) {
        return std::max(image.width, image.height) > side;
    };
    GraphShrinker graphs(side);
    graphs.limit(scene.environment.graph);
    for (SceneLamp& sun : scene.environment.suns) graphs.limit(sun.graph);
    for (SceneLamp& lamp : scene.lamps) graphs.limit(lamp.graph);
    for (ModelEdits& own : edits) graphs.limit(own);
    for (PlacedModel& placed : scene.models) {
        if (placed.material) graphs.limit(placed.material->graph);
    }
    change_models(scene, [&](Model& model) {
        const bool has_new_graph = graphs.limit(model);
        if (std::ranges::none_of(model.images, too_large)) return has_new_graph;
        const std::set<std::size_t> srgb = srgb_images(model);
        SharedList<TextureImage> images;
        // The small ones are copied, or they would keep alive the block that they share with the large.
        for (const TextureImage& image : model.images)
            images.push_back(too_large(image) ? shrunk(image, side, srgb.contains(images.size())) : image);
        model.images = images;
        return true;
    });
}

}  // namespace equilux
