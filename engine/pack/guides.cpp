#include <algorithm>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

// Guides pay where an ordinary bounce finds little: out in the dark, among a few spheres. In a room, a fog or
// under a sky, the rays that they take from the rest of the scene cost more noise than they save.
void pack_guides(PackedScene& packed, const Tables& tables) {
    Features& features = packed.features;
    const bool at_most_a_floor =
        features.walls == 0 || (features.walls == 1 && kind_of(tables, 0) != kernel::KIND_EMITTER);
    if (features.bvh() || features.sky || features.media || !at_most_a_floor || packed.view.light_count == 0)
        return;

    std::vector<kernel::Row> guides;
    double area = 0;
    for (int sphere = features.walls; sphere < features.listed; ++sphere) {
        const int kind = kind_of(tables, sphere);
        if (kind != kernel::KIND_EMITTER) area += packed.view.listed[sphere].w;
        if (kind == kernel::KIND_MIRROR || kind == kernel::KIND_GLASS)
            guides.push_back(packed.view.listed[sphere]);
    }
    std::ranges::stable_sort(guides, std::greater{}, &kernel::Row::w);
    guides.resize(std::min<std::size_t>(guides.size(), kernel::GUIDE_LIMIT));
    constexpr double largest_share = 0.85;
    for (const kernel::Row& guide : guides) {
        packed.view.guides[features.guides++] = guide;
        packed.view.guide_share += static_cast<float>(largest_share * guide.w / area);
    }
}

}  // namespace equilux
