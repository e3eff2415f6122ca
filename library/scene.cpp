#include <sstream>

#include "engine/io/scn/scn_reader.hpp"
#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

constexpr Range aspect_range{1e-5, 1e5};

Vec3 checked_point(const Point& point, std::string_view what) {
    for (const double coordinate : point) checked(coordinate, any_number, what);
    return {point[0], point[1], point[2]};
}

Rgb checked_colour(const Colour& colour, Range range, std::string_view what) {
    for (const float channel : colour) checked(channel, range, what);
    return {colour[0], colour[1], colour[2]};
}

equilux::Material sphere_material(const Material& material) {
    return {.kind = material.kind == Material::Kind::Glass    ? MaterialKind::Glass
                    : material.kind == Material::Kind::Mirror ? MaterialKind::Mirror
                                                              : MaterialKind::Matte,
            .colour = checked_colour(material.colour, fraction, "the colour"),
            .emission = checked_colour(material.emission, not_negative, "the emission"),
            .index = checked(material.index, positive, "the index")};
}

MeshMaterial mesh_material(const equilux::Material& material) {
    return {.colour = material.colour,
            .emission = material.emission,
            .metallic = material.kind == MaterialKind::Mirror ? 1.0F : 0.0F,
            .roughness = material.kind == MaterialKind::Matte ? 1.0F : 0.0F,
            .specular = material.kind == MaterialKind::Matte ? 0.0F : 1.0F,
            .transmission = material.kind == MaterialKind::Glass ? 1.0F : 0.0F,
            .index = material.index};
}

}  // namespace

Scene::Scene() : contents_(std::make_unique<Contents>()) {
    contents_->scene.lighting = Lighting::Physical;
    contents_->scene.max_depth = 12;
    contents_->scene.camera.ray_start = 0;
}

Scene::Scene(const Scene& other) : contents_(std::make_unique<Contents>(*other.contents_)) {}

Scene& Scene::operator=(const Scene& other) {
    if (this != &other) contents_ = std::make_unique<Contents>(*other.contents_);
    return *this;
}

Scene::~Scene() = default;

Scene Scene::load(const std::filesystem::path& file, double aspect) {
    if (file.empty()) throw std::invalid_argument("found an empty name, expected a scene's file");
    const LoadOptions options{checked(aspect, aspect_range, "the aspect")};
    Scene loaded;
    *loaded.contents_ = {with_public_errors([&] { return load_scene(file, options); })};
    return loaded;
}

Scene Scene::parse(const std::string& text, double aspect) {
    checked(aspect, aspect_range, "the aspect");
    std::istringstream input(text);
    Scene parsed;
    *parsed.contents_ = {with_public_errors([&] { return read_scn(input, "text", aspect); })};
    return parsed;
}

const std::vector<std::string>& Scene::warnings() const {
    return contents_->warnings;
}

void Scene::set_camera(const Point& eye, const Point& target, double field_of_view) {
    const Camera camera{.eye = checked_point(eye, "a coordinate of the eye"),
                        .target = checked_point(target, "a coordinate of the target"),
                        .field_of_view = checked(field_of_view, field_of_view_range, "the field of view"),
                        .ray_start = 0};
    if (eye == target) throw std::invalid_argument("found a target equal to the eye, expected another point");
    contents_->scene.camera = camera;
}

void Scene::set_environment(const Colour& radiance) {
    Environment& environment = contents_->scene.environment;
    environment.colour = checked_colour(radiance, not_negative, "the environment");
    environment.map.reset();
}

void Scene::add_sphere(const Point& centre, double radius, const Material& material) {
    std::vector<Sphere>& spheres = contents_->scene.spheres;
    checked(spheres.size() + 1, {1, sphere_limit}, "the number of spheres");
    spheres.push_back({checked_point(centre, "a coordinate of the centre"),
                       checked(radius, positive, "the radius"), sphere_material(material)});
}

void Scene::add_mesh(const std::vector<Point>& points,
                     const std::vector<std::array<std::uint32_t, 3>>& triangles, const Material& material) {
    checked(triangles.size(), {1, triangle_limit}, "the number of triangles");
    checked(points.size(), {3, UINT32_MAX}, "the number of points");
    auto model = std::make_shared<Model>();
    model->materials.push_back(mesh_material(sphere_material(material)));
    Mesh& mesh = model->meshes.emplace_back();
    // Positions are floats, which keep a distant mesh's detail only if they are measured from near it.
    const Vec3 origin = checked_point(points[0], "a coordinate of a point");
    model->instances.push_back({.transform{.origin = origin}});
    mesh.positions.reserve(points.size());
    for (const Point& point : points)
        mesh.positions.push_back(to_float3(checked_point(point, "a coordinate of a point") - origin));
    mesh.triangles.reserve(triangles.size());
    const Range indices{0, static_cast<double>(points.size() - 1)};
    for (const auto& corners : triangles) {
        for (const std::uint32_t corner : corners) checked(corner, indices, "a triangle's corner");
        mesh.triangles.push_back({corners});
    }
    contents_->scene.models.push_back({std::move(model)});
}

}  // namespace equilux::v1
