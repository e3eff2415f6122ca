// Triangles, curves and points from the caller's arrays.

#include <cmath>

#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

template <typename Value>
std::vector<Value> checked_attribute(const std::vector<Value>& items, const Geometry& geometry, Range range,
                                     std::string_view what) {
    if (!items.empty() && items.size() != geometry.points.size()) {
        throw std::invalid_argument(fmt::format("found {} {}, expected one for each of the {} points",
                                                items.size(), what, geometry.points.size()));
    }
    for (const Value& item : items) {
        for (const auto number : item) checked(number, range, what);
    }
    return items;
}

std::vector<Float3> positions_from(Vec3 origin, const std::vector<Point>& points) {
    std::vector<Float3> positions;
    positions.reserve(points.size());
    for (const Point& point : points)
        positions.push_back(to_float3(checked_point(point, "a coordinate of a point") - origin));
    return positions;
}

Mesh triangle_mesh(const Geometry& geometry, std::vector<Float3> positions) {
    if (!geometry.radii.empty())
        throw std::invalid_argument("found radii, which only curves and points have");
    Mesh mesh{.positions = std::move(positions)};
    mesh.triangles.reserve(geometry.triangles.size());
    const Range indices{0, static_cast<double>(geometry.points.size() - 1)};
    for (const auto& corners : geometry.triangles) {
        for (const std::uint32_t corner : corners) checked(corner, indices, "a triangle's corner");
        mesh.triangles.push_back({corners});
    }
    for (const Float3 normal : checked_attribute(geometry.normals, geometry, any_number, "normals")) {
        const Vec3 vector = to_vec3(normal);
        mesh.normals.push_back(std::isnormal(length(vector)) ? to_float3(unit(vector)) : Float3{});
    }
    return mesh;
}

Mesh round_mesh(const Geometry& geometry, std::vector<Float3> positions, MeshShape shape,
                const std::vector<std::uint32_t>& point_counts) {
    if (!geometry.triangles.empty() || !geometry.normals.empty())
        throw std::invalid_argument("found triangles or normals, which curves and points do not have");
    Mesh mesh = with_public_errors([&] {
        return shape == MeshShape::Points ? point_mesh(std::move(positions), geometry.radii)
                                          : curve_mesh(std::move(positions), geometry.radii, point_counts);
    });
    if (mesh.triangles.empty()) throw std::invalid_argument("found no strand of two points or more");
    return mesh;
}

void add_keys(Mesh& mesh, Vec3 origin, const std::vector<std::vector<Point>>& motion) {
    checked(motion.size(), {0, Motion::most_steps - 1}, "the number of moments in the motion");
    if (!motion.empty()) mesh.keys.push_back({mesh.positions, mesh.normals});
    for (const std::vector<Point>& points : motion) {
        if (points.size() != mesh.positions.size()) {
            throw std::invalid_argument(fmt::format("found {} points at a moment of the motion, expected {}",
                                                    points.size(), mesh.positions.size()));
        }
        mesh.keys.push_back({positions_from(origin, points), mesh.normals});
    }
}

Model object_of(const std::string& name, const Geometry& geometry, const Surface& surface, MeshShape shape,
                const std::vector<std::uint32_t>& point_counts = {}) {
    if (!surface.textures.empty() && geometry.uvs.empty())
        throw std::invalid_argument("found textures, but no texture coordinates to place them by");
    MeshMaterial material;
    material.name = name;
    if (!geometry.colours.empty()) material.colour = {1, 1, 1};
    Model model = model_of(geometry, material, shape, point_counts);
    with_public_errors([&] { apply_surface(surface, model, 0); });
    return model;
}

}  // namespace

Model model_of(const Geometry& geometry, MeshMaterial material, MeshShape shape,
               const std::vector<std::uint32_t>& point_counts) {
    const bool has_triangles = shape == MeshShape::Triangles;
    if (has_triangles) checked(geometry.triangles.size(), {1, triangle_limit}, "the number of triangles");
    checked(geometry.points.size(), {has_triangles ? 3.0 : 1.0, UINT32_MAX}, "the number of points");
    // Positions are floats, which keep a distant mesh's detail only if they are measured from near it.
    const Vec3 origin = checked_point(geometry.points[0], "a coordinate of a point");
    std::vector<Float3> positions = positions_from(origin, geometry.points);
    Mesh mesh = has_triangles ? triangle_mesh(geometry, std::move(positions))
                              : round_mesh(geometry, std::move(positions), shape, point_counts);
    mesh.uv_sets[0] = checked_attribute(geometry.uvs, geometry, any_number, "texture coordinates");
    mesh.colours = checked_attribute(geometry.colours, geometry, fraction, "colours");
    for (const auto& [name, values] : geometry.attributes) {
        if (!values.empty())
            mesh.attributes.push_back(
                {name, checked_attribute(values, geometry, any_number, "values of " + name)});
    }
    add_keys(mesh, origin, geometry.motion);
    Model model;
    model.materials.push_back(std::move(material));
    model.meshes.push_back(std::move(mesh));
    model.instances.push_back({.transform{.origin = origin}});
    return model;
}

void Scene::add_object(const std::string& name, const Geometry& geometry, const Surface& surface) {
    add_named(contents_->store, name, object_of(name, geometry, surface, MeshShape::Triangles));
}

void Scene::add_curves(const std::string& name, const Geometry& geometry,
                       const std::vector<std::uint32_t>& point_counts, const Surface& surface) {
    add_named(contents_->store, name, object_of(name, geometry, surface, MeshShape::Curves, point_counts));
}

void Scene::add_points(const std::string& name, const Geometry& geometry, const Surface& surface) {
    add_named(contents_->store, name, object_of(name, geometry, surface, MeshShape::Points));
}

}  // namespace equilux::v1
