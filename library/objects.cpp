// Named objects and lamps. Each that the caller adds is a model of its own, with no path, whose first node
// has the name.

#include <algorithm>
#include <utility>

#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

std::optional<Item> find_added(const SceneStore& store, const std::string& name) {
    for (const Item item : store.find_own(Item::Kind::Node, name)) {
        if (item.part == 0 && store.placed(item).model->path.empty() &&
            store.placed(item).model->nodes[0].name == name)
            return item;
    }
    return std::nullopt;
}

template <typename Value>
void append_attribute(std::vector<Value>& all, const std::vector<Value>& own, std::size_t before,
                      std::size_t after, Value absent) {
    if (all.empty() && own.empty()) return;
    all.resize(before, absent);
    all.insert(all.end(), own.begin(), own.end());
    all.resize(after, absent);
}

void append_mesh(ObjectMesh& whole, const Mesh& mesh, const Transform& transform,
                 std::uint32_t first_material) {
    Geometry& geometry = whole.geometry;
    const auto first = static_cast<std::uint32_t>(geometry.points.size());
    for (const Float3& position : mesh.positions)
        geometry.points.push_back(to_point(transform.point(to_vec3(position))));
    std::vector<Float3> normals = mesh.normals;
    for (Float3& normal : normals) {
        if (normal != Float3{}) normal = to_float3(unit(transform.normal(to_vec3(normal))));
    }
    append_attribute(geometry.normals, normals, first, geometry.points.size(), {});
    append_attribute(geometry.uvs, mesh.uv_sets[0], first, geometry.points.size(), {});
    append_attribute(geometry.colours, mesh.colours, first, geometry.points.size(), {1, 1, 1, 1});
    const int second = transform.determinant() < 0 ? 2 : 1;
    for (const auto& [corners, material] : mesh.triangles) {
        geometry.triangles.push_back(
            {first + corners[0], first + corners[second], first + corners[3 - second]});
        whole.materials.push_back(first_material + material);
    }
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

void add_named(SceneStore& store, const std::string& name, Model model) {
    if (name.empty()) throw std::invalid_argument("found an empty name, expected one to call the object by");
    flatten(model);
    for (Node& node : model.nodes) {
        node.parent = 0;
        node.name = name;
    }
    model.nodes.insert(model.nodes.begin(), {.name = name});
    flatten(model);
    const std::optional<Item> old = find_added(store, name);
    store.replace(old ? *old : store.add({}), {std::make_shared<const Model>(std::move(model))});
}

void Scene::add_lamp(const std::string& name, const Lamp& lamp) {
    Model model;
    model.lights.emplace_back(light_of(lamp)).graph =
        with_public_errors([&] { return checked_graph(lamp.graph); });
    add_named(contents_->store, name, std::move(model));
}

std::vector<Item> Scene::Contents::find(Item::Kind kind, const std::string& name) {
    std::vector<Item> found = read([&](const SceneStore& own) { return own.find(kind, name); });
    if (!found.empty()) return found;
    refuse_name(name, kind == Item::Kind::Node ? "object" : "material", names(kind));
}

std::vector<std::string> Scene::Contents::names(Item::Kind kind) {
    std::vector<std::string> all;
    if (kind == Item::Kind::Material) {
        for (const auto& own : names_of_materials(models())) all.insert(all.end(), own.begin(), own.end());
        return all;
    }
    SceneObjects objects(models());
    objects.names.resize(objects.editable_count);
    return std::move(objects.names);
}

void Scene::remove(const std::string& name) {
    const std::optional<Item> added = find_added(contents_->store, name);
    added ? contents_->store.replace(*added, {}) : set_visible(name, false);
}

std::vector<std::string> Scene::objects() const {
    return contents_->names(Item::Kind::Node);
}

ObjectMesh Scene::mesh(const std::string& name, bool local) const {
    const Item item = contents_->find(Item::Kind::Node, name).front();
    const std::size_t node = item.part;
    std::size_t first_material = 0;
    const PlacedModel placed = contents_->read([&](SceneStore& store) {
        store.apply_pending_edits();
        for (Item earlier; earlier.index < item.index; ++earlier.index)
            first_material += store.placed(earlier).model ? store.placed(earlier).model->materials.size() : 0;
        return store.placed(item);
    });
    // Only this object is posed, whether it is hidden or not.
    Model model = *placed.model;
    std::vector<bool> is_own;
    for (Node& each : model.nodes) {
        is_own.push_back(is_own.size() == node ||
                         (!begins_object(model, is_own.size()) && is_own[each.parent]));
        each.visible = true;
        if (!is_own.back()) each.mesh = -1;
    }
    flatten(model);
    const Transform space = local ? node_transforms(model)[node].inverse() : placed.placement.transform();
    ObjectMesh whole;
    for (const Instance& instance : model.instances) {
        if (model.meshes[instance.mesh].shape != MeshShape::Triangles) continue;
        checked(whole.materials.size() + model.meshes[instance.mesh].triangles.size(), {0, triangle_limit},
                "the number of triangles");
        append_mesh(whole, model.meshes[instance.mesh], space * instance.transform,
                    static_cast<std::uint32_t>(first_material));
    }
    return whole;
}

Matrix Scene::transform(const std::string& name) const {
    const Item item = contents_->find(Item::Kind::Node, name).front();
    return to_matrix(contents_->read([&](const SceneStore& store) { return store.transform(item); }));
}

Transform checked_transform(const Matrix& matrix) {
    for (const auto& row : matrix) {
        for (const double number : row) checked(number, any_number, "a number of the matrix");
    }
    if (matrix[3] != Matrix::value_type{0, 0, 0, 1}) {
        throw std::invalid_argument(
            "found a matrix whose last row is not 0, 0, 0, 1; the translation belongs in its last column");
    }
    return to_transform(matrix);
}

void Scene::set_transform(const std::string& name, const Matrix& matrix) {
    const Transform placement = checked_transform(matrix);
    for (const Item item : contents_->find(Item::Kind::Node, name))
        contents_->store.set_transform(item, placement);
}

void Scene::set_visible(const std::string& name, bool visible) {
    SceneStore& store = contents_->store;
    for (const Item item : contents_->find(Item::Kind::Node, name)) {
        store.set_visible(item, visible);
        // A file may have hidden just the object's parts.
        const Model& model = *store.placed(item).model;
        for (std::size_t part = model.first_part; visible && part > 0 && part < model.nodes.size(); ++part) {
            if (std::cmp_equal(model.nodes[part].parent, item.part))
                store.set_visible({item.kind, item.index, part}, true);
        }
    }
}

void Scene::set_intensity(const std::string& name, const Colour& intensity) {
    const Rgb checked_intensity = checked_colour(intensity, not_negative, "the intensity");
    SceneStore& store = contents_->store;
    bool is_lamp = false;
    for (const Item named : contents_->find(Item::Kind::Node, name)) {
        // Exporters often put the light on a child of the node that has its name.
        const std::vector<Node>& nodes = store.placed(named).model->nodes;
        for (Item item = named; item.part < nodes.size(); ++item.part) {
            if (nodes[item.part].light < 0 ||
                (item != named && std::cmp_not_equal(nodes[item.part].parent, named.part)))
                continue;
            SceneLamp light = *store.light(item);
            light.intensity = checked_intensity;
            store.set_light(item, light);
            is_lamp = true;
        }
    }
    if (!is_lamp) throw std::invalid_argument(fmt::format("'{}' is not a lamp", name));
}

}  // namespace equilux::v1
