#include "engine/scene/node.hpp"

#include <algorithm>

namespace equilux {

void Node::split_matrix() {
    if (!matrix) return;
    const Transform whole = *matrix;
    matrix.reset();
    translation = whole.origin;
    scale = {std::copysign(length(whole.x), whole.determinant()), length(whole.y), length(whole.z)};
    if (!whole.is_invertible()) return;
    const Vec3 x = whole.x * (1 / scale.x), y = unit(whole.y), z = unit(whole.z);
    // Each row is the quaternion times four of one of its parts, and the largest is the most exact (Shepperd
    // 1978).
    const std::array<std::array<double, 4>, 4> rows{{{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                                                     {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                                     {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                                     {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}}};
    std::size_t best = 0;
    for (std::size_t i = 1; i < rows.size(); ++i) best = rows[i][i] > rows[best][best] ? i : best;
    std::ranges::transform(rows[best], rotation.begin(),
                           [&](double part) { return part / (2 * std::sqrt(rows[best][best])); });
}

}  // namespace equilux
