#include <algorithm>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

using Four = std::array<float, 4>;

/// The boxes' sides along one axis, rounded outwards.
struct Sides {
    float corner = 0, step = 0;
    std::array<std::uint8_t, 4> low{255, 255, 255, 255}, high{};  // an unused box stays inside out

    Sides(kernel::float4 lower_row, kernel::float4 upper_row) {
        const auto lower = std::bit_cast<Four>(lower_row), upper = std::bit_cast<Four>(upper_row);
        const double least = std::ranges::min(lower), most = std::ranges::max(upper);
        // The corner lies far off, and the box test rounds in proportion to that.
        const double margin = std::max({-least, most, 1e-24}) * 0x1p-21 + (most - least) * 0x1p-14;
        step = static_cast<float>((most - least + 3 * margin) / 255);
        const double bias = double{step} * int{kernel::BYTE_BIAS};
        corner = static_cast<float>(least - 1.5 * margin - bias);
        for (std::size_t i = 0; i < lower.size() && lower[i] <= upper[i]; ++i) {
            low[i] = static_cast<std::uint8_t>(std::floor((lower[i] - margin - corner - bias) / step));
            high[i] = static_cast<std::uint8_t>(std::ceil((upper[i] + margin - corner - bias) / step));
        }
    }
};

}  // namespace

void pack_compact_nodes(Tables& tables) {
    tables.compact_nodes.edit().reserve(tables.nodes.size() / 2);
    for (const kernel::Node& node : records<kernel::Node>(tables.nodes)) {
        const Sides x(node.sides[0], node.sides[1]), y(node.sides[2], node.sides[3]),
            z(node.sides[4], node.sides[5]);
        append(tables.compact_nodes,
               kernel::CompactNode{{x.corner, y.corner, z.corner, std::bit_cast<float>(x.low)},
                                   {x.step, y.step, z.step, std::bit_cast<float>(x.high)},
                                   std::bit_cast<kernel::float4>(std::array{y.low, y.high, z.low, z.high}),
                                   std::bit_cast<kernel::float4>(node.children)});
    }
}

}  // namespace equilux
