#include "engine/io/blend/grid_messages.hpp"

#include <algorithm>
#include <set>

#include "engine/base/error.hpp"
#include "engine/io/vdb/vdb_reader.hpp"

namespace equilux::blender {

namespace {

constexpr std::size_t side = VoxelGrid::brick_side;
constexpr std::size_t longest_side = 1 << 16;

struct DenseGrid {
    std::size_t depth = 0, height = 0, width = 0, channels = 0;
    std::span<const float> values;  // x changes fastest

    /// Unless all of its values are zero.
    void add_brick(std::array<std::int32_t, 3> place, VoxelGrid& grid) const {
        std::array<float, 3 * VoxelGrid::brick_voxels> room{};
        const std::span<float> run = std::span(room).first(channels * VoxelGrid::brick_voxels);
        for (std::size_t i = 0; i < VoxelGrid::brick_voxels; ++i) {
            const std::size_t x = place[0] * side + i / (side * side), y = place[1] * side + i / side % side,
                              z = place[2] * side + i % side;
            if (x < width && y < height && z < depth)
                std::copy_n(&values[((z * height + y) * width + x) * channels], channels, &run[i * channels]);
        }
        if (std::ranges::all_of(run, [](float value) { return value == 0; })) return;
        grid.bricks.push_back({place, static_cast<std::uint32_t>(grid.bricks.size())});
        grid.values.insert(grid.values.end(), run.begin(), run.end());
    }
};

DenseGrid dense_grid(const Message& message, const std::string& name, const Json& shape) {
    DenseGrid dense{shape.at(0), shape.at(1), shape.at(2), shape.at(3)};
    if (std::max({dense.depth, dense.height, dense.width}) <= longest_side &&
        (dense.channels == 1 || dense.channels == 3)) {
        dense.values =
            message.numbers<float>("grid:" + name, dense.depth * dense.height * dense.width * dense.channels);
    }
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
        const DenseGrid dense = dense_grid(message, name, about.at("shape"));
        const Placement place{.scale = vector_of(about.at("voxel")),
                              .position = vector_of(about.at("first_centre"))};
        VoxelGrid grid{name, dense.channels, place.transform()};
        if (!grid.to_mesh.is_invertible()) throw InputError("a grid has voxels of no size");
        for (int z = 0; z * side < dense.depth; ++z) {
            for (int y = 0; y * side < dense.height; ++y) {
                for (int x = 0; x * side < dense.width; ++x) dense.add_brick({x, y, z}, grid);
            }
        }
        grids.push_back(std::make_shared<const VoxelGrid>(std::move(grid)));
    }
    return grids;
}

}  // namespace equilux::blender
