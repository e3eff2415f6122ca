#pragma once

#include <bit>
#include <cstddef>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

inline kernel::Row to_row(Vec3 vector, double last = 0) {
    return {static_cast<float>(vector.x), static_cast<float>(vector.y), static_cast<float>(vector.z),
            static_cast<float>(last)};
}

inline Vec3 to_vec3(kernel::Row row) {
    return {row.x, row.y, row.z};
}

inline const kernel::Row& colour_row(const Tables& tables, std::size_t sphere) {
    return tables.materials[sphere * kernel::MATERIAL_ROWS];
}

inline int kind_of(const Tables& tables, std::size_t sphere) {
    return std::bit_cast<int>(colour_row(tables, sphere).w);
}

}  // namespace equilux
