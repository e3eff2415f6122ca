#include "engine/pack/graph_objects.hpp"

#include <algorithm>
#include <set>

#include "engine/base/error.hpp"
#include "engine/graph/node_types.hpp"
#include "engine/pack/curves.hpp"
#include "engine/pack/graphs.hpp"
#include "engine/pack/grids.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr std::size_t object_rows = sizeof(kernel::GraphObject) / sizeof(kernel::float4);

/// What a model file gave the mesh, under the names that graphs know it by.
std::vector<Attribute> built_in_attributes(const Mesh& mesh) {
    std::vector<Attribute> attributes;
    for (std::size_t set = 0; set < mesh.uv_sets.size(); ++set) {
        if (mesh.uv_sets[set].empty()) continue;
        Attribute& places = attributes.emplace_back(Attribute{set == 0 ? "uv" : "uv2"});
        for (const auto [u, v] : mesh.uv_sets[set]) places.values.push_back({u, 1 - v, 0, 1});
    }
    if (mesh.shape != MeshShape::Triangles) attributes.push_back({"strand", strand_facts(mesh)});
    if (!mesh.colours.empty()) attributes.push_back({"colour", mesh.colours});
    if (!mesh.tangents.empty()) attributes.push_back({"tangent", mesh.tangents});
    return attributes;
}

}  // namespace

kernel::uint pack_attributes(const Mesh& mesh, Table& attributes) {
    const std::vector<Attribute> built_in = built_in_attributes(mesh);
    if (mesh.attributes.empty() && built_in.empty() && mesh.grids.empty()) return 0;
    if (attributes.empty()) attributes.push_back({});
    std::vector<kernel::AttributeEntry> list;
    for (const auto& grid : mesh.grids) {
        list.push_back({attribute_id(grid->name), static_cast<kernel::uint>(attributes.size()), 1});
        pack_grid(*grid, attributes);
    }
    for (const std::vector<Attribute>* group : {&mesh.attributes, &built_in}) {
        for (const Attribute& attribute : *group) {
            list.push_back({attribute_id(attribute.name), static_cast<kernel::uint>(attributes.size())});
            append_all(attributes, std::span(attribute.values));
        }
    }
    list.emplace_back();
    const auto first = static_cast<kernel::uint>(attributes.size());
    append_all(attributes, std::span(list));
    if (attributes.size() > UINT32_MAX)
        throw InputError("the scene's attributes are over the limit of 2^32 values");
    return first;
}

Properties properties_of(const Model& model, const Instance& instance) {
    Properties properties;
    if (instance.node < 0) return properties;
    for (const auto& [name, values] : model.nodes[instance.node].properties)
        properties.emplace_back(attribute_id(name), values[values.size() > 1 ? instance.copy : 0]);
    return properties;
}

void write_graph_object(Table& table, std::size_t index, kernel::GraphObject object,
                        const Properties& properties) {
    const auto next_row = [&] { return static_cast<kernel::uint>(table.size() - index * object_rows); };
    object.properties = 0;
    if (!properties.empty()) {
        std::vector<kernel::AttributeEntry> list;
        for (const auto& [name, value] : properties) {
            list.push_back({name, next_row()});
            append(table, value);
        }
        list.emplace_back();
        object.properties = next_row();
        append_all(table, std::span(list));
    }
    edit_records<kernel::GraphObject>(table, index)[0] = object;
}

void GraphObjectPacker::pack(const Scene& scene, std::span<const Piece> pieces, PackedScene& packed,
                             Tables& tables) {
    std::vector<const Mesh*> meshes;
    std::set<const Mesh*> seen;
    for (const Piece& piece : pieces) {
        if (piece.has_flag(kernel::SURFACE_GRAPH) && seen.insert(piece.mesh).second)
            meshes.push_back(piece.mesh);
    }
    if (meshes != meshes_) {
        *this = {};
        for (const Mesh* mesh : meshes) lists_[mesh] = pack_attributes(*mesh, attributes_);
        meshes_ = std::move(meshes);
    }
    if (!packed.features.graphs) return;
    tables.attributes = attributes_;

    Table& table = tables.graph_objects;
    for (std::size_t index = packed.data.first_with_record; index < packed.sphere_count; ++index) {
        const kernel::float4 sphere = tables.spheres[index];
        const Placement place{.scale = Vec3{1, 1, 1} * sphere.w, .position = to_vec3(sphere)};
        append(table, graph_object(place.transform(), {{-1, -1, -1}, {1, 1, 1}},
                                   ~static_cast<std::uint32_t>(index)));
    }
    std::size_t next_instance = packed.data.first_instance_object = table.size() / object_rows;
    packed.data.first_mesh_object = next_instance + records<kernel::Instance>(tables.instances).size();
    table.edit().resize((packed.data.first_mesh_object + pieces.size()) * object_rows);

    std::vector<std::pair<const Model*, const Instance*>> objects;
    for (const PlacedModel& placed : scene.models) {
        for (const Instance& instance : placed.model->instances)
            objects.emplace_back(placed.model.get(), &instance);
    }
    for (const Piece& piece : pieces) {
        const std::size_t first =
            piece.is_instanced() ? next_instance : packed.data.first_mesh_object + piece.number;
        next_instance += piece.instances.size();
        if (!piece.has_flag(kernel::SURFACE_GRAPH)) continue;
        for (std::size_t i = 0; i < piece.objects.size(); ++i) {
            kernel::GraphObject object =
                graph_object(piece.places()[i], piece.summary->bounds, piece.objects[i]);
            object.first_vertex = piece.first_vertex;
            object.mesh_attributes = lists_.at(piece.mesh);
            const auto [model, instance] = objects[piece.objects[i]];
            write_graph_object(table, first + i, object, properties_of(*model, *instance));
        }
    }
}

}  // namespace equilux
