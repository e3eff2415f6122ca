#include "engine/pack/light_tree.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "engine/pack/rows.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

namespace {

using Lights = std::span<LightBounds>;

struct Extent {
    Bounds bounds;
    double power = 0;
    std::size_t count = 0;

    void add(const LightBounds& light) {
        const Vec3 reach{light.radius, light.radius, light.radius};
        bounds.include(light.centre - reach);
        bounds.include(light.centre + reach);
        power += light.power;
        ++count;
    }

    void add(const Extent& other) {
        if (other.count == 0) return;
        bounds.include(other.bounds.low);
        bounds.include(other.bounds.high);
        power += other.power;
        count += other.count;
    }

    /// The error of treating its lights as one grows with their power and their spread.
    double cost() const { return power * dot(bounds.high - bounds.low, bounds.high - bounds.low); }
};

/// Sorts the lights into two groups, and returns the size of the first.
std::size_t split(Lights lights, int depth) {
    constexpr int bins = 8, deepest_free_split = 40;
    const auto near_end = std::ranges::partition(lights, std::logical_not{}, &LightBounds::distant).begin();
    if (near_end != lights.begin() && near_end != lights.end()) return near_end - lights.begin();
    if (lights.size() == 2 || depth > deepest_free_split) return lights.size() / 2;

    Bounds centres;
    for (const LightBounds& light : lights) centres.include(light.centre);
    const auto bin_of = [&](const LightBounds& light, double Vec3::* axis) {
        const double part =
            (light.centre.*axis - centres.low.*axis) / (centres.high.*axis - centres.low.*axis);
        return std::min(static_cast<int>(part * bins), bins - 1);
    };
    double least_cost = Bounds::infinity;
    double Vec3::* best_axis = nullptr;
    int best_bin = 0;
    for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
        if (centres.high.*axis == centres.low.*axis) continue;
        std::array<Extent, bins> binned{}, from{};
        for (const LightBounds& light : lights) binned[bin_of(light, axis)].add(light);
        from = binned;
        for (int bin = bins - 2; bin > 0; --bin) from[bin].add(from[bin + 1]);
        Extent before;
        for (int bin = 1; bin < bins; ++bin) {
            before.add(binned[bin - 1]);
            if (const double cost = before.cost() + from[bin].cost(); cost < least_cost) {
                least_cost = cost;
                best_axis = axis;
                best_bin = bin;
            }
        }
    }
    if (best_axis == nullptr) return lights.size() / 2;
    const auto goes_first = [&](const LightBounds& light) { return bin_of(light, best_axis) < best_bin; };
    return std::ranges::partition(lights, goes_first).begin() - lights.begin();
}

kernel::LightNode bound(Lights lights) {
    Vec3 centre, axis;
    double power = 0, widest = 1;
    bool two_sided = false, has_sized_lamps = false;
    const auto aligned = [&](const LightBounds& light) {
        return light.two_sided && dot(light.axis, axis) < 0 ? light.axis * -1 : light.axis;
    };
    for (const LightBounds& light : lights) {
        centre = centre + light.centre * light.power;
        axis = axis + aligned(light) * light.power;
        power += light.power;
        widest = std::min(widest, light.least_cosine);
        two_sided |= light.two_sided;
        has_sized_lamps |= light.is_sized_lamp;
    }
    const bool distant = lights.back().distant;
    centre = centre * (1 / power);
    if (distant) centre = dot(centre, centre) > 1e-12 ? unit(centre) : Vec3{0, 1, 0};
    axis = dot(axis, axis) > 0 ? unit(axis) : Vec3{0, 1, 0};

    double radius = 0, spread = 0, slack = -1;
    for (const LightBounds& light : lights) {
        const Vec3 offset = light.centre - centre, tilt = aligned(light) - axis;
        const double reach = std::sqrt(dot(offset, offset)) + light.radius;
        radius = std::max(radius, reach);
        spread += light.power / power * reach * reach;
        slack = std::max(slack, std::sqrt(dot(tilt, tilt)) - light.least_cosine);
    }
    // A sun among faint regions of the sky is where their light comes from.
    if (distant) radius = std::sqrt(spread);
    const bool everywhere = widest <= -1;
    const double gain = everywhere ? 1 : 1 / std::max(1 - widest, 1e-4);
    return {.bounds = to_float4(centre, radius * (1 + 1e-5)),
            .cone = to_float4(axis, everywhere ? 2 : slack),
            .power = static_cast<float>(std::min(power, 1e30)),
            .gain = static_cast<float>(two_sided ? -gain : gain),
            .nearness = distant ? 0.0F : 1.0F,
            .has_sized_lamps = has_sized_lamps ? 1 : 0};
}

void add_nodes(Lights lights, int depth, std::vector<kernel::LightNode>& nodes, std::vector<int>& leaves) {
    const std::size_t index = nodes.size();
    const std::size_t first = lights.size() > 1 ? split(lights, depth) : 0;
    nodes.push_back(bound(lights));
    if (first == 0) {
        nodes[index].link = ~lights.front().id;
        leaves[lights.front().number] = static_cast<int>(index);
    } else {
        add_nodes(lights.first(first), depth + 1, nodes, leaves);
        nodes[index].link = static_cast<int>(nodes.size());
        add_nodes(lights.subspan(first), depth + 1, nodes, leaves);
    }
    nodes[index].end = static_cast<int>(nodes.size());
}

/// Cuts the tree below `top` into at most `limit` nodes, always opening the widest and brightest.
std::vector<int> cut(const std::vector<kernel::LightNode>& nodes, int top, std::size_t limit) {
    const auto priority = [&](int node) {
        return nodes[node].link < 0 ? -1 : nodes[node].bounds.w * std::sqrt(nodes[node].power);
    };
    std::vector<int> clusters{top};
    while (clusters.size() < limit) {
        int& opened = *std::ranges::max_element(clusters, {}, priority);
        const int second = nodes[opened].link;
        if (second < 0) break;
        ++opened;
        clusters.push_back(second);
    }
    std::ranges::sort(clusters);
    return clusters;
}

}  // namespace

LightTree build_light_tree(std::vector<LightBounds>& lights, std::vector<int>& leaves) {
    LightTree tree;
    tree.nodes.reserve(2 * lights.size());
    add_nodes(lights, 0, tree.nodes, leaves);

    const bool mixed = lights.front().distant != lights.back().distant;
    tree.clusters =
        cut(tree.nodes, mixed ? 1 : 0, kernel::LIGHT_CLUSTER_LIMIT / (lights.back().distant ? 2 : 1));
    if (mixed) {
        const std::vector<int> distant = cut(tree.nodes, tree.nodes[0].link, kernel::LIGHT_CLUSTER_LIMIT / 2);
        tree.clusters.insert(tree.clusters.end(), distant.begin(), distant.end());
    }
    for (int cluster = 0; cluster < std::ssize(tree.clusters); ++cluster) {
        const int top = tree.clusters[cluster];
        for (int node = top; node < tree.nodes[top].end; ++node) tree.nodes[node].cluster = cluster;
    }
    return tree;
}

AliasTable make_alias_table(std::span<const double> weights, std::span<const std::uint32_t> ids) {
    const double total = std::reduce(weights.begin(), weights.end());
    AliasTable table;
    std::vector<double> fill;
    std::vector<std::size_t> short_rows, tall_rows;
    for (std::size_t i = 0; i < weights.size(); ++i) {
        table.chances.push_back(static_cast<float>(weights[i] / total));
        table.rows.push_back({0, std::bit_cast<float>(ids[i]), std::bit_cast<float>(ids[i]), 0});
        fill.push_back(weights[i] / total * static_cast<double>(weights.size()));
        (fill[i] < 1 ? short_rows : tall_rows).push_back(i);
    }
    while (!short_rows.empty() && !tall_rows.empty()) {
        const std::size_t taker = short_rows.back(), giver = tall_rows.back();
        short_rows.pop_back();
        table.rows[taker].x = std::bit_cast<float>(static_cast<std::uint32_t>(fill[taker] * 0x1p32));
        table.rows[taker].z = std::bit_cast<float>(ids[giver]);
        fill[giver] = std::max(0.0, fill[giver] - (1 - fill[taker]));
        if (fill[giver] < 1) {
            tall_rows.pop_back();
            short_rows.push_back(giver);
        }
    }
    return table;
}

}  // namespace equilux
