#include "engine/pack/textures.hpp"

#include <algorithm>
#include <limits>

#include "engine/base/error.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

static_assert(static_cast<int>(Wrap::Clamp) == kernel::WRAP_CLAMP &&
              static_cast<int>(Wrap::Mirror) == kernel::WRAP_MIRROR &&
              static_cast<int>(Wrap::Clip) == kernel::WRAP_CLIP);
static_assert(static_cast<int>(TextureFilter::Nearest) == kernel::SAMPLING_NEAREST &&
              static_cast<int>(TextureFilter::Cubic) == kernel::SAMPLING_CUBIC);
static_assert(sizeof(kernel::Texture) % sizeof(kernel::float4) == 0);

kernel::uint first_texel(const TextureImage& image, PackedImages& images, Table& texels) {
    const std::shared_ptr<TexelPool> pool = image.texels.get_allocator().pool;
    if (texels.empty() && pool) {
        texels = borrowed_table(pool->bytes(), pool);
        images.pool = pool.get();
    }
    if (texels.empty()) append(texels, srgb_levels());
    if (images.first_texels.contains(&image)) return images.first_texels[&image];
    const bool is_there = images.pool != nullptr && images.pool->holds(image.texels.data());
    const std::size_t first =
        is_there ? image.texels.data() - reinterpret_cast<const Texel*>(images.pool->bytes().data())
                 : 4 * texels.size();
    if (first + image.texels.size() > std::numeric_limits<kernel::uint>::max())
        throw InputError("the scene's textures are over the limit of 16 GiB in all");
    if (!is_there) append_all(texels, std::span(image.texels));
    return images.first_texels[&image] = static_cast<kernel::uint>(first);
}

}  // namespace

kernel::Texture pack_texture(const Texture& texture, const TextureImage& image, PackedImages& images,
                             PackedScene& packed, Tables& tables) {
    const auto in_its_set = [&](Float3 row) {
        return texture.uv_set == 0 ? kernel::float4{row[0], row[1], 0, 0}
                                   : kernel::float4{0, 0, row[0], row[1]};
    };
    const bool is_clipped = texture.wrap_u == Wrap::Clip || texture.wrap_v == Wrap::Clip;
    const int sampling = static_cast<int>(texture.filter) | (is_clipped ? kernel::SAMPLING_CLIPPED : 0) |
                         static_cast<int>(image.format) << kernel::FORMAT_SHIFT;
    packed.features.deep_textures |= sampling > kernel::SAMPLING_NEAREST;
    return {in_its_set(texture.u_row),
            in_its_set(texture.v_row),
            texture.u_row[2],
            texture.v_row[2],
            first_texel(image, images, tables.texels),
            image.width,
            image.height,
            static_cast<int>(texture.wrap_u),
            static_cast<int>(texture.wrap_v),
            sampling};
}

ImageLevels levels_of(const TextureImage& image, PackedImages& images) {
    if (images.levels.contains(&image)) return images.levels[&image];
    const std::vector<TexelGrid> grids = image.grids();
    ImageLevels levels{.peak = image.format == TexelFormat::Floats ? smallest_magnitude : 1};
    for (const TexelGrid& grid : grids) {
        double sum = 0;
        for (std::size_t i = 0; i < grid.size(); ++i) {
            const auto [red, green, blue] = grid.light_at(i);
            sum += red + green + blue;
            if (grid.format == TexelFormat::Floats)
                levels.peak = std::max<double>(levels.peak, std::max({red, green, blue}));
        }
        levels.mean += sum / (3 * static_cast<double>(grid.size() * grids.size()));
    }
    return images.levels[&image] = levels;
}

}  // namespace equilux
