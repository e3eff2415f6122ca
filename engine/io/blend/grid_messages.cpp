#include "engine/io/blend/grid_messages.hpp"

#include <algorithm>
#include <set>

#include "engine/base/error.hpp"
#include "engine/io/vdb/vdb_reader.hpp"

namespace equilux::blender {

namespace {

constexpr std::size_t longest_side = 1 << 16;

/// In it, x changes fastest.
DenseVoxels dense_grid(const Message& message, const std::string& name, const Json& shape) {
    const std::size_t depth = shape.at(0), height = shape.at(1), width = shape.at(2), channels = shape.at(3);
    DenseVoxels dense{{width, height, depth}, {1, width, width * height}};
    if (std::max({depth, height, width}) <= longest_side && (channels == 1 || channels == 3))
        dense.values = message.numbers<float>("grid:" + name, depth * height * width * channels);
    if (dense.values.empty()) throw InputError("a grid's voxels do not match its size");
    return dense;
}

}  // namespace

Grids grids_in_file(const Message& message) {
    Grids grids = read_vdb(message.array<std::byte>("file"), message.header.at("name"));
    auto wanted = message.header.at("grids").get<std::set<std::string>>();
    std::erase_if(grids, [&](const auto& grid) { return wanted.erase(grid->name) == 0; });
    // Cycles puts a voxel's corner where OpenVDB puts its centre.
    for (std::shared_ptr<const VoxelGrid>& grid : grids) {
        VoxelGrid moved = *grid;
        moved.to_mesh.origin = moved.to_mesh.point({0.5, 0.5, 0.5});
        grid = std::make_shared<const VoxelGrid>(std::move(moved));
    }
    return grids;
}

Grids grids_in_box(const Message& message) {
    Grids grids;
    for (const auto& [name, about] : message.header.at("grids").items()) {
        const DenseVoxels dense = dense_grid(message, name, about.at("shape"));
        const Placement place{.scale = vector_of(about.at("voxel")),
                              .position = vector_of(about.at("first_centre"))};
        VoxelGrid grid{name, about.at("shape").at(3), place.transform()};
        if (!grid.to_mesh.is_invertible()) throw InputError("a grid has voxels of no size");
        add_bricks(dense, grid);
        grids.push_back(std::make_shared<const VoxelGrid>(std::move(grid)));
    }
    return grids;
}

}  // namespace equilux::blender
