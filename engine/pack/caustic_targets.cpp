#include <algorithm>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

// Guides pay where an ordinary bounce finds little: out in the dark, among a few spheres. In a room, a fog or
// under a sky, the rays that they take from the rest of the scene cost more noise than they save.
void pack_caustic_targets(PackedScene& packed, const Tables& tables) {
    Features& features = packed.features;
    const bool at_most_a_floor =
        features.walls == 0 ||
        (features.walls == 1 && material_of_sphere(tables, 0).kind != kernel::KIND_EMITTER);
    if (features.bvh() || features.sky || features.media || !at_most_a_floor || packed.data.light_count == 0)
        return;

    std::vector<kernel::float4> caustic_targets;
    double area = 0;
    for (int sphere = features.walls; sphere < features.listed; ++sphere) {
        const int kind = material_of_sphere(tables, sphere).kind;
        if (kind != kernel::KIND_EMITTER) area += packed.data.listed[sphere].w;
        if (kind == kernel::KIND_MIRROR || kind == kernel::KIND_GLASS)
            caustic_targets.push_back(packed.data.listed[sphere]);
    }
    std::ranges::stable_sort(caustic_targets, std::greater{}, &kernel::float4::w);
    caustic_targets.resize(std::min<std::size_t>(caustic_targets.size(), kernel::CAUSTIC_TARGET_LIMIT));
    constexpr double largest_share = 0.85;
    for (const kernel::float4& target : caustic_targets) {
        packed.data.caustic_targets[features.caustic_targets++] = target;
        packed.data.caustic_share += static_cast<float>(largest_share * target.w / area);
    }
}

}  // namespace equilux
