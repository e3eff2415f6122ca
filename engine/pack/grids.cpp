#include "engine/pack/grids.hpp"

#include <algorithm>
#include <bit>

#include "engine/pack/rows.hpp"

namespace equilux {

static_assert(VoxelGrid::brick_side == kernel::BRICK_SIDE && VoxelGrid::brick_voxels == kernel::BRICK_VOXELS);

void pack_grid(const VoxelGrid& grid, Table& table) {
    // At most half full, so that a search soon meets an empty slot.
    std::vector slots(std::bit_ceil(2 * grid.bricks.size() + 1), kernel::BrickSlot{.run = kernel::NO_BRICK});
    kernel::GridHeader header{.slot_mask = static_cast<kernel::uint>(slots.size() - 1),
                              .channels = static_cast<kernel::uint>(grid.channels)};
    std::ranges::copy(matrix_rows(grid.to_mesh.inverse()), header.to_grid);
    for (const auto& [place, run] : grid.bricks) {
        kernel::uint slot = kernel::brick_hash(place[0], place[1], place[2]);
        while (slots[slot & header.slot_mask].run != kernel::NO_BRICK) ++slot;
        slots[slot & header.slot_mask] = {place[0], place[1], place[2], static_cast<int>(run)};
    }
    append(table, header);
    append_all(table, std::span(slots));
    if (grid.channels == 1) {
        append_all(table, std::span(grid.values));
        return;
    }
    Rows& rows = table.edit(table.size());
    for (std::size_t i = 0; i < grid.values.size(); i += 3)
        rows.push_back({grid.values[i], grid.values[i + 1], grid.values[i + 2], 0});
}

}  // namespace equilux
