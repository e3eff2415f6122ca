#include "engine/io/vdb/volume_model.hpp"

#include <tuple>

#include "engine/graph/compiler.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/vdb/vdb_reader.hpp"
#include "engine/scene/shapes.hpp"

namespace equilux {

namespace {

std::shared_ptr<const ShaderGraph> plain_volume_graph() {
    const NodeType& type = public_node_type("principled_volume");
    return compile_graph(
        {.nodes{{volume_node, &type, std::vector<NodeInput>(type.inputs.size())}}, .volume{0}});
}

/// Without one, the node would fill the whole box evenly.
void supply_density(std::vector<std::shared_ptr<const VoxelGrid>>& grids, Import& import) {
    if (std::ranges::find(grids, "density", &VoxelGrid::name) != grids.end()) return;
    VoxelGrid density = **std::ranges::min_element(grids, {}, [](const auto& grid) {
        return std::tuple(grid->bricks.empty(), grid->channels, grid->name == "temperature");
    });
    import.warn("no grid is called density, so '{}' serves as that", density.name);
    density.name = "density";
    grids.push_back(std::make_shared<const VoxelGrid>(std::move(density)));
}

}  // namespace

Model volume_model(std::vector<std::shared_ptr<const VoxelGrid>> grids, Import& import) {
    Mesh box = grid_box(std::move(grids));
    if (box.triangles.empty()) import.fail("found no voxels to render: its grids are empty");
    supply_density(box.grids, import);
    box.name = import.path().stem().string();
    box.medium_scales = true;
    Model model;
    model.meshes.push_back(std::move(box));
    model.materials.push_back({.name = "volume", .graph = plain_volume_graph()});
    model.instances.emplace_back();
    return model;
}

Model read_volume(Import& import) {
    return volume_model(read_vdb(import.path()), import);
}

}  // namespace equilux
