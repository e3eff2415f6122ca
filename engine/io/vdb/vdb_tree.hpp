#pragma once

#include <cstdint>

#include "engine/io/vdb/vdb_values.hpp"
#include "engine/scene/voxel_grid.hpp"

namespace equilux::vdb {

/// What a file's grids may take in memory. A tile of a few bytes can stand for any amount.
class Allowance {
public:
    explicit Allowance(std::size_t file_size);
    /// Throws InputError once the total is too much.
    void spend(std::uint64_t bytes);

private:
    std::uint64_t limit_, spent_ = 0;
};

/// Reads a tree's nodes and then its leaves' values into `grid`, whose transform is already set. Throws
/// MalformedBytes, or InputError past a limit.
void read_tree(ByteReader& reader, const ValueReader& values, bool is_level_set, Allowance& allowance,
               VoxelGrid& grid);

}  // namespace equilux::vdb
