#include "engine/pack/alias_table.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace equilux {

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
