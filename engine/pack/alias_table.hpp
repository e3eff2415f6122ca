#pragma once

#include <span>
#include <vector>

#include "kernels/types.h"

namespace equilux {

struct AliasTable {
    std::vector<kernel::float4> rows;  ///< (threshold, own id, other id, unused), as bits.
    std::vector<float> chances;
};

/// Picks ids[i] in proportion to weights[i], with one draw.
AliasTable make_alias_table(std::span<const double> weights, std::span<const std::uint32_t> ids);

}  // namespace equilux
