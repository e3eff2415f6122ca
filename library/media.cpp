// Volumes, from a file or from dense arrays, and the atmosphere.

#include <algorithm>

#include "engine/graph/edits.hpp"
#include "engine/io/vdb/vdb_reader.hpp"
#include "engine/io/vdb/volume_model.hpp"
#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

std::size_t checked_channels(const std::string& name, const Grid& grid) {
    double voxels = 1;
    for (const int side : grid.size)
        voxels *= checked(side, {1, VoxelGrid::coordinate_limit}, "a side of the grid");
    for (const std::size_t channels : {1, 3}) {
        if (static_cast<double>(grid.values.size()) == voxels * static_cast<double>(channels))
            return channels;
    }
    throw std::invalid_argument(
        fmt::format("found {} values in the grid '{}', expected 1 or 3 for each of {}x{}x{} voxels",
                    grid.values.size(), name, grid.size[0], grid.size[1], grid.size[2]));
}

std::shared_ptr<const VoxelGrid> sparse_grid(const std::string& name, const Grid& dense) {
    const double step = checked(dense.voxel_size, {1e-12, 1e12}, "the size of a voxel");
    const Vec3 first_centre =
        checked_point(dense.corner, "a coordinate of the corner") + Vec3{step, step, step} * 0.5;
    VoxelGrid grid{
        name, checked_channels(name, dense), {{step, 0, 0}, {0, step, 0}, {0, 0, step}, first_centre}};
    if (!grid.to_mesh.is_invertible())
        throw std::invalid_argument("the grid lies further than the limit of 1e15 voxels from the origin");
    const std::size_t width = dense.size[0], height = dense.size[1], depth = dense.size[2];
    add_bricks({{width, height, depth}, {height * depth, depth, 1}, dense.values}, grid);
    for (const float value : grid.values) checked(value, any_number, "a value of the grid");
    return std::make_shared<const VoxelGrid>(std::move(grid));
}

/// Null if it is empty.
std::shared_ptr<const ShaderGraph> checked_medium_graph(const Graph& graph) {
    std::shared_ptr<const ShaderGraph> compiled = checked_graph(graph);
    if (compiled && !compiled->volume)
        throw InputError("the graph has no volume: give it the node of its medium");
    return compiled;
}

Model model_of_volume(const std::string& name, const Volume& volume, std::vector<std::string>& warnings) {
    if (volume.file.empty() == volume.grids.empty())
        throw InputError("a volume takes either grids or a file");
    std::vector<std::shared_ptr<const VoxelGrid>> grids;
    if (!volume.file.empty()) grids = read_vdb(volume.file);
    for (const auto& [grid_name, dense] : volume.grids) grids.push_back(sparse_grid(grid_name, dense));
    Import import(volume.file.empty() ? std::filesystem::path(name) : volume.file, warnings);
    Model model = volume_model(std::move(grids), import);
    if (!model_bounds(model).is_in_range())
        import.fail("it reaches further than the limit of 1e15 from the origin");
    if (!volume.file.empty()) model.referenced_files.push_back(std::filesystem::absolute(volume.file));
    MeshMaterial& material = model.materials[0];
    material.name = name;
    if (auto own = checked_medium_graph(volume.graph)) {
        if (!volume.inputs.empty()) throw InputError("a volume takes either inputs or a graph");
        material.graph = std::move(own);
    }
    for (const auto& [input, values] : volume.inputs)
        material.graph =
            with_constant(material.graph, find_constant(*material.graph, volume_node, input), values);
    return model;
}

}  // namespace

void Scene::add_volume(const std::string& name, const Volume& volume) {
    std::vector<std::string> warnings;
    add_named(contents_->store, name,
              with_public_errors([&] { return model_of_volume(name, volume, warnings); }));
    contents_->warnings.insert(contents_->warnings.end(), warnings.begin(), warnings.end());
}

void Scene::set_atmosphere(const Atmosphere& atmosphere) {
    const MeshMaterial air{
        .medium = checked(atmosphere.density, not_negative, "the density"),
        .medium_scattering = checked_colour(atmosphere.scattering, not_negative, "the scattering"),
        .medium_absorption = checked_colour(atmosphere.absorption, not_negative, "the absorption"),
        .medium_emission = checked_colour(atmosphere.emission, not_negative, "the emission"),
        .medium_anisotropy = checked(atmosphere.anisotropy, {-1, 1}, "the anisotropy"),
        .graph = with_public_errors([&] { return checked_medium_graph(atmosphere.graph); })};
    contents_->scene.atmosphere = air.medium > 0 || air.graph ? std::optional(air) : std::nullopt;
}

}  // namespace equilux::v1
