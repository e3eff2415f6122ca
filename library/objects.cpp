// Named objects and lamps. Each that the caller adds is a model of its own, with no path, whose first node
// has the name.

#include <algorithm>
#include <cmath>
#include <utility>

#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

std::string name_of_node(const Model& model, std::size_t index) {
    return model.nodes[index].name.empty() ? fmt::format("node.{}", index) : model.nodes[index].name;
}

auto find_added(std::vector<PlacedModel>& models, const std::string& name) {
    return std::ranges::find_if(models, [&](const PlacedModel& placed) {
        return placed.model->path.empty() && !placed.model->nodes.empty() &&
               placed.model->nodes[0].name == name;
    });
}

/// Puts the model's nodes under a new one with that name, which is what the caller then moves.
void add_named(std::vector<PlacedModel>& models, const std::string& name, Model model) {
    if (name.empty()) throw std::invalid_argument("found an empty name, expected one to call the object by");
    flatten(model);
    for (Node& node : model.nodes) {
        node.parent = 0;
        node.name = name;
    }
    model.nodes.insert(model.nodes.begin(), {.name = name});
    flatten(model);
    const auto old = find_added(models, name);
    (old == models.end() ? models.emplace_back() : *old) = {std::make_shared<const Model>(std::move(model))};
}

/// Whether the node has that name, and its parent does not.
bool is_called(const Model& model, std::size_t index, const std::string& name) {
    const int parent = model.nodes[index].parent;
    return name_of_node(model, index) == name && (parent < 0 || name_of_node(model, parent) != name);
}

/// Calls edit(model, node) for every node of that name. Returns false if there is none.
template <typename Edit>
bool edit_nodes(equilux::Scene& scene, const std::string& name, const Edit& edit) {
    return edit_models(scene, [&](Model& model) {
        bool found = false;
        for (std::size_t i = 0; i < model.nodes.size(); ++i) {
            if (!is_called(model, i, name)) continue;
            edit(model, i);
            found = true;
        }
        return found;
    });
}

template <typename Item>
std::vector<Item> checked_attribute(const std::vector<Item>& items, const Geometry& geometry, Range range,
                                    std::string_view what) {
    if (!items.empty() && items.size() != geometry.points.size()) {
        throw std::invalid_argument(fmt::format("found {} {}, expected one for each of the {} points",
                                                items.size(), what, geometry.points.size()));
    }
    for (const Item& item : items) {
        for (const auto number : item) checked(number, range, what);
    }
    return items;
}

SceneLamp light_of(const Lamp& lamp) {
    const Vec3 direction = checked_point(lamp.direction, "a coordinate of the direction");
    checked(length(direction), positive, "the direction's length");
    checked(lamp.outer_angle, {0, 90}, "the outer angle");
    checked(lamp.inner_angle, {0, lamp.outer_angle}, "the inner angle");
    static_assert(static_cast<int>(Lamp::Kind::Disc) == static_cast<int>(LampKind::Disc));
    SceneLamp light{.kind = static_cast<LampKind>(lamp.kind),
                    .intensity = checked_colour(lamp.intensity, not_negative, "the intensity"),
                    .position = checked_point(lamp.position, "a coordinate of the position"),
                    .direction = unit(direction),
                    .inner_angle = static_cast<float>(radians(lamp.inner_angle)),
                    .outer_angle = static_cast<float>(radians(lamp.outer_angle)),
                    .up = checked_point(lamp.up, "a coordinate of the up direction")};
    const auto single = [](double value, Range range, std::string_view what) {
        return static_cast<float>(checked(value, range, what));
    };
    if (lamp.kind == Lamp::Kind::Sun) {
        light.sun_angle = static_cast<float>(radians(checked(lamp.sun_angle, {0, 180}, "the sun's angle")));
        return light;
    }
    light.range = single(lamp.range, not_negative, "the range");
    if (lamp.kind == Lamp::Kind::Rectangle) {
        light.width = single(lamp.width, positive, "the width");
        light.height = single(lamp.height, positive, "the height");
    } else {
        light.radius =
            single(lamp.radius, lamp.kind == Lamp::Kind::Disc ? positive : not_negative, "the radius");
    }
    return light;
}

}  // namespace

Model model_of(const Geometry& geometry, MeshMaterial material) {
    const auto& points = geometry.points;
    checked(geometry.triangles.size(), {1, triangle_limit}, "the number of triangles");
    checked(points.size(), {3, UINT32_MAX}, "the number of points");
    Model model;
    model.materials.push_back(std::move(material));
    Mesh& mesh = model.meshes.emplace_back();
    // Positions are floats, which keep a distant mesh's detail only if they are measured from near it.
    const Vec3 origin = checked_point(points[0], "a coordinate of a point");
    model.instances.push_back({.transform{.origin = origin}});
    mesh.positions.reserve(points.size());
    for (const Point& point : points)
        mesh.positions.push_back(to_float3(checked_point(point, "a coordinate of a point") - origin));
    mesh.triangles.reserve(geometry.triangles.size());
    const Range indices{0, static_cast<double>(points.size() - 1)};
    for (const auto& corners : geometry.triangles) {
        for (const std::uint32_t corner : corners) checked(corner, indices, "a triangle's corner");
        mesh.triangles.push_back({corners});
    }
    for (const Float3 normal : checked_attribute(geometry.normals, geometry, any_number, "normals")) {
        const Vec3 vector = to_vec3(normal);
        mesh.normals.push_back(std::isnormal(length(vector)) ? to_float3(unit(vector)) : Float3{});
    }
    mesh.uv_sets[0] = checked_attribute(geometry.uvs, geometry, any_number, "texture coordinates");
    mesh.colours = checked_attribute(geometry.colours, geometry, fraction, "colours");
    return model;
}

void Scene::add_object(const std::string& name, const Geometry& geometry, const Surface& surface) {
    if (!surface.textures.empty() && geometry.uvs.empty())
        throw std::invalid_argument("found textures, but no texture coordinates to place them by");
    MeshMaterial material;
    material.name = name;
    if (!geometry.colours.empty()) material.colour = {1, 1, 1};
    Model model = model_of(geometry, material);
    with_public_errors([&] { apply_surface(surface, model, 0); });
    add_named(contents_->scene.models, name, std::move(model));
}

void Scene::add_lamp(const std::string& name, const Lamp& lamp) {
    Model model;
    model.lights.push_back(light_of(lamp));
    add_named(contents_->scene.models, name, std::move(model));
}

void Scene::remove(const std::string& name) {
    std::vector<PlacedModel>& models = contents_->scene.models;
    const auto added = name.empty() ? models.end() : find_added(models, name);
    if (added == models.end()) return set_visible(name, false);
    models.erase(added);
}

std::vector<std::string> Scene::objects() const {
    std::vector<std::string> names;
    for (const PlacedModel& placed : contents_->scene.models) {
        for (std::size_t i = 0; i < placed.model->nodes.size(); ++i) {
            std::string name = name_of_node(*placed.model, i);
            if (is_called(*placed.model, i, name)) names.push_back(std::move(name));
        }
    }
    return names;
}

Matrix Scene::transform(const std::string& name) const {
    for (const PlacedModel& placed : contents_->scene.models) {
        for (std::size_t i = 0; i < placed.model->nodes.size(); ++i) {
            if (is_called(*placed.model, i, name)) return to_matrix(placed.model->nodes[i].local_transform());
        }
    }
    refuse_name(name, "object", objects());
}

void Scene::set_transform(const std::string& name, const Matrix& matrix) {
    for (const auto& row : matrix) {
        for (const double number : row) checked(number, any_number, "a number of the matrix");
    }
    if (matrix[3] != Matrix::value_type{0, 0, 0, 1}) {
        throw std::invalid_argument(
            "found a matrix whose last row is not 0, 0, 0, 1; the translation belongs in its last column");
    }
    const auto place = [&](Model& model, std::size_t node) {
        model.nodes[node].matrix = to_transform(matrix);
    };
    if (!edit_nodes(contents_->scene, name, place)) refuse_name(name, "object", objects());
}

void Scene::set_visible(const std::string& name, bool visible) {
    const auto show = [&](Model& model, std::size_t node) { model.nodes[node].visible = visible; };
    if (!edit_nodes(contents_->scene, name, show)) refuse_name(name, "object", objects());
}

void Scene::set_intensity(const std::string& name, const Colour& intensity) {
    const Rgb checked_intensity = checked_colour(intensity, not_negative, "the intensity");
    bool is_lamp = false;
    const auto relight = [&](Model& model, std::size_t named) {
        // Exporters often put the light on a child of the node that has its name.
        for (Node& node : model.nodes) {
            if (node.light < 0 || (&node != &model.nodes[named] && std::cmp_not_equal(node.parent, named)))
                continue;
            if (std::ranges::count(model.nodes, node.light, &Node::light) > 1) {
                model.node_lights.push_back(model.node_lights[node.light]);
                node.light = static_cast<int>(model.node_lights.size() - 1);
            }
            model.node_lights[node.light].intensity = checked_intensity;
            is_lamp = true;
        }
    };
    if (!edit_nodes(contents_->scene, name, relight)) refuse_name(name, "object", objects());
    if (!is_lamp) throw std::invalid_argument(fmt::format("'{}' is not a lamp", name));
}

}  // namespace equilux::v1
