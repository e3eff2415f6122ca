#include "engine/io/images/pooling.hpp"

#include <xxhash.h>

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/system/memory.hpp"

namespace equilux {

void move_texels(std::span<Texel> source, Texels& target) {
    while (!source.empty()) {
        const std::span<Texel> part = source.first(std::min<std::size_t>(source.size(), 1U << 20U));
        target.resize(target.size() + part.size());
        std::ranges::copy(part, target.end() - std::ssize(part));
        source = source.subspan(part.size());
        os::discard_pages(part.data(), part.size_bytes());
    }
}

void pool_images(std::span<Model* const> models) {
    using Place = std::pair<Model*, std::size_t>;
    std::map<std::tuple<int, std::uint64_t, std::uint64_t>, Place> firsts;
    std::map<Place, Place> twins;
    std::size_t texels = 0;
    for (Model* model : models) {
        for (std::size_t i = 0; i < model->images.size(); ++i) {
            const TextureImage& image = model->images[i];
            const XXH128_hash_t hash = XXH3_128bits(image.texels.data(), image.texels.size() * sizeof(Texel));
            const auto [first, is_new] = firsts.try_emplace({image.width, hash.low64, hash.high64}, model, i);
            twins[{model, i}] = first->second;
            texels += is_new ? image.texels.size() : 0;
        }
    }
    if (texels == 0) return;

    const TexelAllocator<Texel> pool(std::make_shared<TexelPool>(texels * sizeof(Texel)));
    for (Model* model : models) {
        SharedList<TextureImage> old = std::exchange(model->images, {});
        for (std::size_t i = 0; i < old.size(); ++i) {
            TextureImage source = std::move(old.edit(i));
            if (const Place twin = twins.at({model, i}); twin != Place{model, i}) {
                model->images.share(twin.first->images, twin.second);
                continue;
            }
            TextureImage image{source.width, source.height, Texels(pool)};
            image.texels.reserve(source.texels.size());
            move_texels(source.texels, image.texels);
            model->images.push_back(std::move(image));
        }
    }
}

}  // namespace equilux
