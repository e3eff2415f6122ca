#include <algorithm>

#include "engine/pack/bvh_nodes.hpp"
#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

double half_area(const Box& box) {
    const Vec3 size = to_vec3(box.high) - to_vec3(box.low);
    return box.empty() ? 0 : size.x * size.y + size.y * size.z + size.z * size.x;
}

/// Into whichever of them it enlarges least.
void add_box(std::array<Box, 4>& boxes, const Box& added) {
    const auto growth = [&](Box box) {
        const double before = half_area(box);
        box.include(added);
        return half_area(box) - before;
    };
    std::ranges::min_element(boxes, {}, growth)->include(added);
}

bool is_clear(int surface_flags) {
    return (surface_flags & kernel::SURFACE_CLEAR) != 0;
}

}  // namespace

void pack_clear_bounds(std::span<const Piece> pieces, PackedScene& packed, const Tables& tables) {
    if (!packed.features.clear_glass) return;
    std::array<Box, 4> boxes;
    for (const Piece& piece : pieces) {
        for (std::size_t i = 0; i < piece.summary->materials.size(); ++i) {
            if (!is_clear((*piece.materials)[piece.summary->materials[i]].flags)) continue;
            for (const Transform& place : piece.places())
                add_box(boxes, placed_box(piece.summary->material_boxes[i], place));
        }
    }
    for (std::size_t index = packed.data.first_with_record; index < packed.sphere_count; ++index) {
        const auto record = static_cast<std::size_t>(material_of_sphere(tables, index).transparency);
        const auto [x, y, z, radius] = tables.spheres[index];
        if (is_clear(records<kernel::Material>(tables.materials)[record].surface_flags))
            add_box(boxes, {{x - radius, y - radius, z - radius}, {x + radius, y + radius, z + radius}});
    }
    // A spare box repeats the first.
    for (Box& box : boxes) box = padded(box.empty() ? boxes[0] : box);
    for (int axis = 0; axis < 3; ++axis) {
        const auto sides = [&](Float3 Box::* side) {
            return kernel::float4{(boxes[0].*side)[axis], (boxes[1].*side)[axis], (boxes[2].*side)[axis],
                                  (boxes[3].*side)[axis]};
        };
        packed.data.clear_bounds[2 * axis] = sides(&Box::low);
        packed.data.clear_bounds[2 * axis + 1] = sides(&Box::high);
    }
}

}  // namespace equilux
