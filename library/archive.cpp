#include "library/archive.hpp"

#include <functional>
#include <map>
#include <stdexcept>
#include <type_traits>

#include <fmt/core.h>

#include "engine/graph/compiler.hpp"
#include "engine/scene/material_parameters.hpp"

namespace equilux {

namespace {

template <typename Value, typename Kind>
concept Is = std::is_same_v<std::remove_const_t<Value>, Kind>;

// Each calls `visit` with all of a struct's members. The bindings stop compiling when it gains one.
#define MEMBERS(Kind, ...)                                 \
    void with_members(Is<Kind> auto& whole, auto& visit) { \
        auto& [__VA_ARGS__] = whole;                       \
        visit(__VA_ARGS__);                                \
    }

MEMBERS(Scene, camera, depth, medium_bounces, lighting, medium, spheres, models, environment, motion, lamps,
        ground, atmosphere, glass, clamp, regularise, limits, sensor, light_groups)
MEMBERS(LightGroup, objects, nodes, lamps, spheres, has_environment)
MEMBERS(Sphere, centre, radius, material, surface)
MEMBERS(Environment, colour, map, rotation, transparent, graph, suns, rules)
MEMBERS(EnvironmentMap, path, width, height, texels, builtin_name)
MEMBERS(Motion, steps, cameras, paths)
MEMBERS(PlacedModel, model, placement, material)
MEMBERS(Model, path, files, variant, unit, has_viewport_lamps, meshes, materials, images, nodes, first_part,
        skins, node_lights, node_cameras, animations, instances, lights, cameras, poses)
MEMBERS(Mesh, triangles, positions, normals, tangents, colours, uv_sets, name, influences, targets,
        back_to_back, attributes, dicing, shape, radii, keys, grids, medium_scales)
MEMBERS(MeshKey, positions, normals)
MEMBERS(VoxelGrid, name, channels, to_mesh, bricks, values)
MEMBERS(Attribute, name, values)
MEMBERS(SceneLamp, kind, intensity, position, direction, inner, outer, radius, sun_angle, width, height, up,
        range, graph, shape, rules)
MEMBERS(GraphNode, name, type, inputs, table, stops, attribute, image, source)
MEMBERS(MorphTarget, positions, normals, tangents)
MEMBERS(TextureImage, width, height, texels, format)
MEMBERS(Node, name, parent, translation, rotation, scale, matrix, visible, mesh, skin, light, camera, weights,
        copies, properties)
MEMBERS(NodeCamera, name, camera, distance, aspect)
MEMBERS(NamedCamera, name, camera, aspect)
MEMBERS(Pose, mesh, weights, joints)
MEMBERS(Animation, name, tracks)
MEMBERS(Track, target, kind, index, numbers, inputs, steps)
MEMBERS(TrackInput, keys, first)
MEMBERS(Keyframes, times, values, width, interpolation, is_rotation)
MEMBERS(Image, width, height, channels, values, camera, passes, stamp)
MEMBERS(ImagePass, channel_names, values, attributes)
#undef MEMBERS

void with_members(Is<MeshMaterial> auto& material, auto& visit) {
    for (const MaterialParameter& parameter : material_parameters())
        std::visit([&](auto member) { visit(material.*member); }, parameter.member);
    for (const MaterialMap& map : material_maps()) visit(material.*map.member);
    visit(material.name, material.graph, material.links);
}

/// Its programs are compiled again.
void with_members(Is<ShaderGraph> auto& graph, auto& visit) {
    visit(graph.nodes, graph.surface, graph.volume, graph.displacement, graph.displacement_method,
          graph.edge_length, graph.z_up, graph.aovs);
}

/// ByteWriter and ByteReader take these whole.
template <typename Value>
concept Flat = Plain<Value> || (std::ranges::contiguous_range<Value> && Plain<typename Value::value_type>);

class ArchiveWriter {
public:
    explicit ArchiveWriter(ByteWriter& writer) : writer_(writer) {}

    void operator()(const auto&... values) { (put(values), ...); }

private:
    template <typename Value>
    void put(const Value& value) {
        if constexpr (Flat<Value>) {
            writer_.put(value);
        } else if constexpr (requires { value.size(); }) {
            writer_.put(std::uint64_t{value.size()});
            for (const auto& item : value) put(item);
        } else {
            with_members(value, *this);
        }
    }

    void put(const std::filesystem::path& path) { put(path.string()); }
    void put(const NodeType* type) { put(std::string(type->name)); }

    template <typename First, typename Second>
    void put(const std::pair<First, Second>& pair) {
        (*this)(pair.first, pair.second);
    }

    void put(const std::optional<MeshMaterial>& material) {
        (*this)(material.has_value(), material.value_or(MeshMaterial{}));
    }

    /// What is shared is written once, and afterwards known by its number.
    template <typename Value>
    void put(const std::shared_ptr<const Value>& pointer) {
        const auto [entry, is_new] = numbers_.try_emplace(pointer.get(), numbers_.size());
        put(entry->second);
        if (is_new) put(*pointer);
    }

    ByteWriter& writer_;
    std::map<const void*, std::uint64_t> numbers_{{nullptr, 0}};
};

class ArchiveReader {
public:
    explicit ArchiveReader(ByteReader& reader) : reader_(reader) {}

    void operator()(auto&... values) { (get(values), ...); }

    template <typename Value>
    Value take() {
        Value value{};
        get(value);
        return value;
    }

private:
    template <typename Value>
    void get(Value& value) {
        if constexpr (Flat<Value>) {
            reader_.get(value);
        } else if constexpr (requires { value.emplace_back(); }) {
            for (auto count = take<std::uint64_t>(); count > 0; --count) get(value.emplace_back());
        } else {
            with_members(value, *this);
        }
    }

    void get(std::filesystem::path& path) { path = take<std::string>(); }
    void get(const NodeType*& type) { type = &node_type(take<std::string>()); }

    template <typename First, typename Second>
    void get(std::pair<First, Second>& pair) {
        (*this)(pair.first, pair.second);
    }

    template <typename Key, typename Item>
    void get(std::map<Key, Item>& map) {
        for (auto count = take<std::uint64_t>(); count > 0; --count) map.insert(take<std::pair<Key, Item>>());
    }

    void get(std::array<std::vector<Float2>, 2>& sets) {
        take<std::uint64_t>();
        (*this)(sets[0], sets[1]);
    }

    void get(std::optional<MeshMaterial>& material) {
        const bool has_one = take<bool>();
        get(material.emplace());
        if (!has_one) material.reset();
    }

    template <typename Value>
    void get(std::shared_ptr<const Value>& pointer) {
        const auto number = take<std::uint64_t>();
        if (number == shared_.size()) {
            const auto fresh = std::make_shared<Value>();
            shared_.push_back(fresh);
            get(*fresh);
            if constexpr (Is<Value, ShaderGraph>) shared_[number] = compile_graph(*fresh);
        }
        pointer = std::static_pointer_cast<const Value>(shared_.at(number));
    }

    ByteReader& reader_;
    std::vector<std::shared_ptr<const void>> shared_{nullptr};
};

std::string seal_of(std::string_view what, std::string_view bytes) {
    return fmt::format("{:016x} Equilux {} {}", std::hash<std::string_view>()(bytes), EQUILUX_VERSION, what);
}

}  // namespace

std::string sealed(std::string_view what, std::string bytes) {
    bytes += seal_of(what, bytes);
    return bytes;
}

std::string_view unsealed(std::string_view what, std::string_view bytes) {
    const std::string_view content =
        bytes.substr(0, bytes.size() - std::min(bytes.size(), seal_of(what, "").size()));
    if (bytes.substr(content.size()) == seal_of(what, content)) return content;
    throw std::invalid_argument(
        fmt::format("these bytes are damaged, or are not a {} from Equilux {}", what, EQUILUX_VERSION));
}

void put_scene(ByteWriter& writer, const Scene& scene) {
    ArchiveWriter{writer}(scene);
}

Scene take_scene(ByteReader& reader) {
    return ArchiveReader(reader).take<Scene>();
}

void put_image(ByteWriter& writer, const Image& image) {
    ArchiveWriter{writer}(image);
}

Image take_image(ByteReader& reader) {
    return ArchiveReader(reader).take<Image>();
}

}  // namespace equilux
