#include "engine/io/interchange/model_builder.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "engine/scene/framing.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux {

namespace {

using FaceList = std::vector<std::pair<std::size_t, std::size_t>>;

/// Copies the values that some faces use, and gives each a new index.
template <typename Value>
class Subset {
public:
    Subset(const std::vector<Value>& all, std::vector<Value>& used) : all_(all), used_(used) {}

    void copy(const std::vector<std::uint32_t>& indices, std::size_t corner,
              std::vector<std::uint32_t>& copies) {
        if (indices.empty()) return;
        const std::uint32_t index = indices[corner];
        if (index >= all_.size()) return copies.push_back(no_index);
        copies.push_back(static_cast<std::uint32_t>(used_.size()));
        used_.push_back(all_[index]);
    }

private:
    const std::vector<Value>& all_;
    std::vector<Value>& used_;
};

/// `positions` gets the source's index of each of the part's.
Polygons faces_of_part(const SourceMesh& source, const FaceList& list, const std::vector<int>& uv_sets,
                       std::vector<std::uint32_t>& positions) {
    const Polygons& all = source.faces;
    Polygons part{.is_deformed = !source.weights.empty() || !source.shapes.empty()};
    std::unordered_map<std::uint32_t, std::uint32_t> places;
    Subset normals(all.normals, part.normals);
    Subset uvs(all.uvs, part.uvs);
    Subset colours(all.colours, part.colours);
    for (const auto& [face, first] : list) {
        part.corner_counts.push_back(all.corner_counts[face]);
        if (!all.smoothing_groups.empty()) part.smoothing_groups.push_back(all.smoothing_groups[face]);
        if (!all.back_to_back.empty()) part.back_to_back.push_back(all.back_to_back[face]);
        for (std::size_t corner = first; corner < first + all.corner_counts[face]; ++corner) {
            const auto [place, is_new] = places.try_emplace(all.position_indices[corner], positions.size());
            if (is_new) positions.push_back(place->first);
            part.position_indices.push_back(place->second);
            normals.copy(all.normal_indices, corner, part.normal_indices);
            colours.copy(all.colour_indices, corner, part.colour_indices);
            for (std::size_t set = 0; set < uv_sets.size(); ++set)
                uvs.copy(source.uv_sets[uv_sets[set]].indices, corner,
                         set == 0 ? part.uv_indices : part.second_uv_indices);
        }
    }
    for (const std::uint32_t position : positions) part.positions.push_back(all.positions[position]);
    if (std::ranges::count(part.back_to_back, 1) == 0) part.back_to_back.clear();
    return part;
}

std::size_t bytes_of_mesh(const Mesh& mesh) {
    return mesh.triangles.size() * sizeof(Triangle) + mesh.positions.size() * 2 * sizeof(Float3);
}

}  // namespace

std::size_t ModelBuilder::add_node(std::string name, int parent, const Transform& transform) {
    count_bytes(sizeof(Node) + name.size());
    if (model.nodes.size() == instance_limit) import_.fail("more nodes than the limit of 10 million");
    model.nodes.push_back({.name = std::move(name), .parent = parent, .matrix = transform});
    return model.nodes.size() - 1;
}

std::uint32_t ModelBuilder::add_material(StatedMaterial material) {
    count_bytes(sizeof material);
    materials_.push_back(std::move(material));
    return static_cast<std::uint32_t>(materials_.size() - 1);
}

std::uint32_t ModelBuilder::default_material() {
    if (!default_material_) {
        StatedMaterial plain;
        plain.factors.name = "DefaultMaterial";
        default_material_ = add_material(std::move(plain));
    }
    return *default_material_;
}

std::size_t ModelBuilder::add_camera(std::size_t node, const Transform& placement, NodeCamera camera) {
    const std::size_t own = add_node(model.nodes[node].name, static_cast<int>(node), placement);
    model.nodes[own].camera = static_cast<int>(model.node_cameras.size());
    model.node_cameras.push_back(std::move(camera));
    return own;
}

std::size_t ModelBuilder::add_lamp(std::size_t node, const Transform& placement, const SceneLamp& lamp,
                                   Falloff falloff) {
    const std::size_t own = add_node(model.nodes[node].name, static_cast<int>(node), placement);
    model.nodes[own].light = static_cast<int>(model.node_lights.size());
    model.node_lights.push_back(lamp);
    falloffs_.push_back(falloff);
    return own;
}

const std::vector<ModelBuilder::SlotFaces>& ModelBuilder::slots_of(const SourceMesh& mesh) {
    const auto [entry, is_new] = slots_.try_emplace(&mesh);
    std::vector<SlotFaces>& slots = entry->second;
    if (!is_new) return slots;
    const Polygons& faces = mesh.faces;
    for (const std::uint32_t index : faces.position_indices) {
        if (index >= faces.positions.size())
            import_.fail("vertex index {} is out of range: there are {} vertices", index,
                         faces.positions.size());
    }
    std::map<std::uint32_t, std::size_t> places;
    for (std::size_t face = 0, first = 0; face < faces.corner_counts.size();
         first += faces.corner_counts[face++]) {
        const auto [place, is_first] = places.try_emplace(faces.materials[face], slots.size());
        if (is_first) slots.emplace_back(place->first, FaceList{});
        slots[place->second].second.emplace_back(face, first);
    }
    return slots;
}

std::vector<int> ModelBuilder::uv_sets_for(const SourceMesh& mesh, const SlotFaces& faces,
                                           const MeshUse::Slot& slot) {
    const UvSetNames& wanted = uv_set_names_[slot.material];
    const std::string& material = model.materials[slot.material].name;
    if (mesh.uv_sets.empty()) {
        if (!wanted.empty())
            import_.warn_about("material", material, slot.material,
                               "a mesh has textures but no texture coordinates, so it shows one texel");
        return {};
    }
    // Each of COLLADA's lists of faces has sets of its own.
    const auto is_there = [&](const SourceMesh::UvSet& set) {
        return std::ranges::any_of(faces.second,
                                   [&](const auto& face) { return set.indices[face.second] != no_index; });
    };
    const auto place_of = [&](auto found) {
        return found == mesh.uv_sets.end() ? 0 : static_cast<int>(found - mesh.uv_sets.begin());
    };
    const int first = place_of(std::ranges::find_if(mesh.uv_sets, is_there));
    std::vector<int> sets;
    for (const std::string& name : wanted) {
        const auto found =
            std::ranges::find(mesh.uv_sets, slot.uv_sets.contains(name) ? slot.uv_sets.at(name) : name,
                              &SourceMesh::UvSet::name);
        const bool is_found = found != mesh.uv_sets.end() && is_there(*found);
        sets.push_back(is_found ? place_of(found) : first);
        if (!is_found && !name.empty() && std::ranges::count_if(mesh.uv_sets, is_there) > 1)
            import_.warn_about(
                "material", material, slot.material,
                "a texture names a set of coordinates that its mesh lacks, and gets the first");
    }
    return sets.empty() ? std::vector{first} : sets;
}

/// Colours beside a texture are masks for a game's shaders. Otherwise they stand for the material's own.
std::uint32_t ModelBuilder::material_under(Polygons& faces, std::uint32_t material) {
    if (model.materials[material].colour_texture ||
        std::ranges::count(faces.colours, Float4{1, 1, 1, 1}) == std::ssize(faces.colours)) {
        faces.colours.clear();
        faces.colour_indices.clear();
        return material;
    }
    count_bytes(sizeof(MeshMaterial));
    model.materials.push_back(model.materials[material]);
    model.materials.back().colour = {1, 1, 1};
    return static_cast<std::uint32_t>(model.materials.size() - 1);
}

const Instance& ModelBuilder::mesh_of(const SourceMesh& source, const SlotFaces& faces,
                                      const MeshUse::Slot& slot) {
    const std::vector<int> uv_sets = uv_sets_for(source, faces, slot);
    const auto [entry, is_new] = meshes_.try_emplace({&faces, slot.material, uv_sets});
    if (!is_new) return entry->second;
    std::vector<std::uint32_t> positions;
    Polygons part = faces_of_part(source, faces.second, uv_sets, positions);
    part.materials.assign(part.corner_counts.size(), material_under(part, slot.material));
    auto [mesh, origin, sources] = build_mesh(std::move(part), import_);
    triangle_count_ += mesh.triangles.size();
    if (triangle_count_ > triangle_limit) import_.fail("more triangles than the limit of 100 million");
    for (std::uint32_t& position : sources) position = positions[position];
    add_influences(source, sources, mesh);
    add_morph_targets(source, sources, mesh, [&](std::size_t bytes) { count_bytes(bytes); });
    count_bytes(bytes_of_mesh(mesh));
    mesh.name = source.name;
    model.meshes.push_back(std::move(mesh));
    return entry->second = {static_cast<std::uint32_t>(model.meshes.size() - 1), {.origin = origin}};
}

Node ModelBuilder::part_node(const MeshUse& use, const Instance& part) {
    const Mesh& mesh = model.meshes[part.mesh];
    const Transform placement = use.placement * part.transform;
    Node node{.name = model.nodes[use.node].name,
              .parent = static_cast<int>(use.node),
              .matrix = placement,
              .mesh = static_cast<int>(part.mesh),
              .morph_weights = std::vector<float>(mesh.morph_targets.size())};
    const bool is_posed = !mesh.influences.empty() || !mesh.morph_targets.empty();
    count_bytes(sizeof node + node.name.size() + use.skin.size() * sizeof(Joint) +
                mesh.morph_targets.size() * sizeof(float) + (is_posed ? bytes_of_mesh(mesh) : 0));
    if (mesh.influences.empty()) return node;
    if (use.skin.size() >= UINT16_MAX) import_.fail("a skin has more joints than the limit of 65534");
    Skin skin{{static_cast<std::uint32_t>(use.node), placement}};
    for (const Joint& joint : use.skin) skin.push_back({joint.node, joint.inverse_bind * placement});
    node.skin = static_cast<int>(model.skins.size());
    model.skins.push_back(std::move(skin));
    return node;
}

void ModelBuilder::add_parts() {
    uv_set_names_ = add_stated_materials(materials_, import_, model);
    const std::vector<Transform> transforms = node_transforms(model);
    std::vector<std::pair<std::size_t, Node>> parts;
    for (std::size_t number = 0; number < uses_.size(); ++number) {
        const MeshUse& use = uses_[number];
        if (!is_moderate((transforms[use.node] * use.placement).magnitude()))
            import_.fail("the transform of node '{}' is not finite, or over 1e15",
                         model.nodes[use.node].name);
        for (const SlotFaces& faces : slots_of(*use.mesh)) {
            const MeshUse::Slot& slot = use.slots[faces.first < use.slots.size() ? faces.first : 0];
            parts.emplace_back(number, part_node(use, mesh_of(*use.mesh, faces, slot)));
            if (parts.size() > instance_limit) import_.fail("more instances than the limit of 10 million");
        }
    }
    std::ranges::stable_sort(parts, {}, [&](const auto& part) {
        const MeshUse& use = uses_[part.first];
        return (transforms[use.node] * use.placement).is_invertible() ? use.rank : SIZE_MAX;
    });
    model.first_part = model.nodes.size();
    parts_.resize(uses_.size());
    for (auto& [use, node] : parts) {
        parts_[use].push_back(static_cast<int>(model.nodes.size()));
        model.nodes.push_back(std::move(node));
    }
}

void ModelBuilder::finish() {
    model.metres_per_unit = 1;
    flatten(model);
    if (model.instances.empty() && model.nodes.size() > model.first_part) {
        import_.warn("all of its meshes are hidden, which would leave nothing to render, so they are shown");
        for (Node& node : model.nodes) node.visible = true;
        flatten(model);
    }
    const Bounds bounds = model_bounds(model);
    const std::vector<Transform> transforms = node_transforms(model);
    lamp_factors_.assign(falloffs_.size(), 1);
    for (std::size_t node = 0; node < model.first_part && !bounds.empty(); ++node) {
        const int light = model.nodes[node].light;
        if (light < 0 || model.node_lights[light].kind == LampKind::Sun) continue;
        const auto [constant, linear, quadratic] = falloffs_[light];
        const double distance =
            std::max(length(transforms[node].origin - bounds.centre()), length(bounds.high - bounds.low) / 2);
        const double factor = 1 / (quadratic + (linear + constant / distance) / distance);
        lamp_factors_[light] = std::isnormal(factor) && factor > 0 ? factor : 1;
        Rgb& intensity = model.node_lights[light].intensity;
        intensity =
            within(Vec3{intensity.r, intensity.g, intensity.b} * lamp_factors_[light], largest_magnitude);
        if ((constant == 0 && linear == 0) || intensity.is_black()) continue;
        model.has_viewport_lamps = true;
        import_.warn_about("lamp", model.nodes[node].name, node,
                           "a lamp does not fade as real light does, so it is matched at the model's middle");
    }
    if (!falloffs_.empty()) flatten(model);
    aim_cameras(model);
}

}  // namespace equilux
