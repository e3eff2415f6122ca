#include "engine/io/mesh/strands.hpp"

#include "engine/io/formats.hpp"
#include "engine/io/mesh/polygons.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/shapes.hpp"

namespace equilux {

namespace {

Strands strands_in_file(Import& import, MeshShape shape) {
    const bool are_curves = shape == MeshShape::Curves;
    const ModelReader format = model_reader(import.path());
    if (format != read_obj && (format != read_ply || are_curves))
        import.fail("expected {}", are_curves ? "an OBJ file for curves" : "an OBJ or PLY file for points");
    Strands strands = format == read_obj ? read_obj_strands(import, shape) : read_ply_points(import);
    if (strands.positions.empty())
        import.fail("found no {} to render", are_curves ? "curves, which are l lines," : "points");
    return strands;
}

std::vector<float> tapered_radii(const std::vector<std::uint32_t>& point_counts, const StrandStyle& style) {
    std::vector<float> radii;
    for (const std::uint32_t count : point_counts) {
        for (std::uint32_t i = 0; i < count; ++i)
            radii.push_back(std::lerp(style.radius, style.tip_radius, static_cast<float>(i / (count - 1.0))));
    }
    return radii;
}

}  // namespace

Model read_strands(Import& import, const StrandStyle& style) {
    Strands strands = strands_in_file(import, style.shape);
    Bounds bounds;
    for (const Vec3 point : strands.positions) {
        require_moderate_vertex(point, import);
        bounds.include(point);
    }
    const Transform place{.origin = origin_for(bounds)};
    std::vector<Float3> positions;
    positions.reserve(strands.positions.size());
    for (const Vec3 point : strands.positions) positions.push_back(to_float3(point - place.origin));
    Model model;
    Mesh& mesh = model.meshes.emplace_back();
    try {
        mesh = style.shape == MeshShape::Points
                   ? point_mesh(std::move(positions), {style.radius})
                   : curve_mesh(std::move(positions), tapered_radii(strands.point_counts, style),
                                strands.point_counts);
    } catch (const InputError& error) {
        import.fail("{}", error.what());
    }
    mesh.name = import.path().stem().string();
    mesh.colours = std::move(strands.colours);
    for (Float4& colour : mesh.colours) {
        if (!std::ranges::all_of(colour, is_moderate)) colour = {0, 0, 0, 1};
    }
    MeshMaterial& material = model.materials.emplace_back();
    if (!mesh.colours.empty()) material.colour = {1, 1, 1};
    model.instances.push_back({0, import.has_z_up() ? z_up_to_y_up * place : place});
    return model;
}

StrandStyle style_of(const Mesh& mesh) {
    return {mesh.shape, mesh.radii.front(), mesh.radii.back()};
}

}  // namespace equilux
