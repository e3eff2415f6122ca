#include "engine/checkpoint/identity.hpp"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include <functional>
#include <set>
#include <type_traits>

#include "engine/base/bytes.hpp"
#include "engine/graph/compiler.hpp"
#include "engine/scene/material_parameters.hpp"

// Stored checkpoints and frames hold these digests, so what is fed to them must never change. The structured
// bindings stop compiling when a struct gains a member: feed that only when it is not at its default.

namespace equilux {

namespace {

// How many of a material's parameters and maps the first release had.
constexpr std::size_t first_parameters = 12, first_maps = 8;

/// Gives a digest to feed in place of an array's bytes.
using ArrayDigest = std::function<std::uint64_t(const void* bytes, std::size_t size)>;

class Digest {
public:
    explicit Digest(const ArrayDigest& of_array) : of_array_(of_array) { XXH3_64bits_reset(&state_); }

    template <typename... Values>
    void add(const Values&... values) {
        (feed(values), ...);
    }

    std::uint64_t value() const { return XXH3_64bits_digest(&state_); }

private:
    /// Every number is fed as a double, so that a member's type may change. Adding 0 turns -0 into 0.
    template <typename Number>
        requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
    void feed(Number number) {
        const double wide = static_cast<double>(number) + 0.0;
        XXH3_64bits_update(&state_, &wide, sizeof wide);
    }

    /// Vertices and texels are too many to feed one by one.
    template <typename Item, typename Allocator>
    void feed(const std::vector<Item, Allocator>& items) {
        static_assert(sizeof(Triangle) == 16 && sizeof(Rgb) == 12);
        feed(items.size());
        if (of_array_ && !items.empty()) {
            const std::uint64_t digest = of_array_(items.data(), items.size() * sizeof(Item));
            XXH3_64bits_update(&state_, &digest, sizeof digest);
        } else {
            XXH3_64bits_update(&state_, items.data(), items.size() * sizeof(Item));
        }
    }

    void feed(std::string_view text) {
        feed(text.size());
        XXH3_64bits_update(&state_, text.data(), text.size());
    }

    /// By its nodes, since its programs differ from release to release.
    void feed(const ShaderGraph& graph) {
        const auto add_link = [&](NodeOutput link) {
            add(link.node);
            if (link) add(graph.nodes[link.node].type->outputs[link.output].name);
        };
        for (const GraphNode& node : graph.nodes) {
            add(node.type->name, node.table, node.attribute);
            if (node.image) add(*node.image);
            for (std::size_t i = 0; i < node.inputs.size(); ++i) {
                const SocketType& socket = node.type->inputs[i];
                const auto& [link, value] = node.inputs[i];
                if (link || value) add(socket.name);
                if (link) add_link(link);
                if (value && socket.is_mode()) add(socket.words[static_cast<std::size_t>((*value)[0])]);
                if (value && !socket.is_mode()) add(*value);
            }
        }
        add_link(graph.surface);
        add_link(graph.displacement);
        add(graph.displacement_method, graph.edge_length, graph.z_up);
        for (const auto& [name, link] : graph.aovs) {
            add(std::string_view(name));
            add_link(link);
        }
        if (!graph.volume) return;
        add("volume");
        add_link(graph.volume);
    }

    void feed(const Vec3& vector) { add(vector.x, vector.y, vector.z); }
    void feed(const Float3& row) { add(row[0], row[1], row[2]); }
    void feed(const Rgb& colour) { add(colour.r, colour.g, colour.b); }

    void feed(const Camera& camera) {
        // The clipping planes are a part of their own.
        const auto& [eye, target, up, projection, field, height, start, lens, focus, right, above,
                     pixel_aspect, clipping, distortion, aperture, panorama] = camera;
        add(eye, target, up, projection, field, height, start, lens, focus);
        if (right != 0 || above != 0) add(right, above);
        if (pixel_aspect != 1) add(pixel_aspect);
        if (aperture != Aperture{}) add("aperture", aperture.blades, aperture.rotation, aperture.ratio);
        if (panorama) add("panorama", panorama);
        if (distortion == Distortion{}) return;
        add(distortion.is_fisheye);
        for (const double coefficient : distortion.coefficients) add(coefficient);
    }

    void feed(const Panorama& panorama) {
        const auto& [kind, span, middle, keeps_shape, field_of_view, terms, stereo] = panorama;
        add(kind, span[0], span[1], middle[0], middle[1], keeps_shape, field_of_view);
        for (const double term : terms) add(term);
        for (const double number : stereo) add(number);
    }

    void feed(const Links& links) {
        const auto& [light, shadow, unlit_by, unshadowed_for] = links;
        add(light, shadow, unlit_by, unshadowed_for);
    }

    void feed(const LightRules& rules) {
        const auto& [camera, diffuse, glossy, transmission, scatter, shadow, is_met, subtracts, bounces,
                     links] = rules;
        add(camera, diffuse, glossy, transmission, scatter, shadow, is_met, subtracts, bounces, links);
    }

    void feed(const LampShape& shape) {
        const auto& [soft_falloff, hollow, smooth_edge, stretch_x, stretch_y, spread] = shape;
        add(soft_falloff, hollow, smooth_edge, stretch_x, stretch_y, spread);
    }

    void feed(const PathLimits& limits) {
        const auto& [diffuse, glossy, transmission, transparent, reflective, refractive, filter, clamp] =
            limits;
        add(diffuse, glossy, transmission, transparent, reflective, refractive, filter, clamp);
    }

    void feed(const Medium& medium) {
        const auto& [scattering, absorption] = medium;
        add(scattering, absorption);
    }

    void feed(const Material& material) {
        const auto& [kind, colour, emission, index, exponent, transparency, interior] = material;
        add(kind, colour, emission, index, exponent, transparency, interior);
    }

    void feed(const Mesh& mesh) {
        // Skins and morph targets show only through the posed meshes that are made from them.
        const auto& [triangles, positions, normals, tangents, colours, uv_sets, name, influences, targets,
                     back_to_back, attributes, dicing, shape, radii, keys, grids, medium_scales] = mesh;
        add(triangles, positions, normals, tangents, colours, uv_sets[0], uv_sets[1]);
        if (!back_to_back.empty()) add(back_to_back);
        for (const Attribute& attribute : attributes) add(attribute.name, attribute.values);
        if (dicing != Dicing{})
            add(dicing.eye, dicing.angle, dicing.length, dicing.levels, dicing.forward, dicing.least_cosine,
                dicing.outside_scale);
        if (shape != MeshShape::Triangles) add("shape", shape, radii);
        for (const auto& [key_positions, key_normals] : keys) add("key", key_positions, key_normals);
        for (const auto& grid : grids) add("grid", *grid);
        if (medium_scales) add("medium scales");
    }

    void feed(const VoxelGrid& grid) {
        static_assert(sizeof(VoxelGrid::Brick) == 16);
        const auto& [name, channels, to_mesh, bricks, values] = grid;
        add(name, channels, to_mesh.x, to_mesh.y, to_mesh.z, to_mesh.origin, bricks, values);
    }

    void feed(const Instance& instance) {
        const auto& [mesh, transform, node, copy] = instance;
        add(mesh, transform.x, transform.y, transform.z, transform.origin);
    }

    void feed(const Texture& texture) {
        const auto& [image, uv_set, u_row, v_row, wrap_u, wrap_v, filter] = texture;
        add(image, uv_set, u_row, v_row, wrap_u, wrap_v, filter);
    }

    /// What the first release knew of a material. The rest is fed by add_material_extensions().
    void feed(const MeshMaterial& material) {
        for (const MaterialParameter& parameter : material_parameters().first(first_parameters)) {
            for (const float value : parameter.get(material)) feed(value);
        }
        for (const MaterialMap& map : material_maps().first(first_maps - 1)) feed(material.*map.member);
        if (material.specular_texture) feed(material.specular_texture);
    }

    void feed(const TextureImage& image) {
        const auto& [width, height, texels, format] = image;
        add(width, height, texels);
        if (format != TexelFormat::Bytes) add(format);
    }

    void feed(const SceneLamp& light) {
        const auto& [kind, intensity, position, direction, inner_angle, outer_angle, radius, sun_angle, width,
                     height, up, range, graph, shape, rules] = light;
        add(kind, intensity, position, direction, inner_angle, outer_angle);
        if (light.has_size() || range > 0) add(radius, sun_angle, width, height, range);
        if (kind == LampKind::Rectangle || graph) add(up);
        if (graph) add(*graph);
        if (shape != LampShape{}) add("shape", shape, up);
        if (rules != LightRules{}) add("rules", rules);
    }

    XXH3_state_t state_{};
    const ArrayDigest& of_array_;
};

struct Digests {
    const ArrayDigest& of_array;
    std::map<std::string, Digest> by_name;

    Digest& operator[](const std::string& name) { return by_name.try_emplace(name, of_array).first->second; }
};

/// Feeds the later parameters that are not at their defaults, to a part that older checkpoints do not have.
void add_material_extensions(Digests& parts, std::size_t owner, std::size_t slot,
                             const MeshMaterial& material) {
    if (material.graph) parts["shader graphs"].add(owner, slot, *material.graph);
    if (material.links != Links{}) parts["light linking"].add(owner, slot, material.links);
    const auto parameters = material_parameters();
    for (std::size_t i = first_parameters; i < parameters.size(); ++i) {
        if (parameters[i].is_default(material)) continue;
        for (const float value : parameters[i].get(material))
            parts["material extensions"].add(owner, slot, i, value);
    }
    const auto maps = material_maps();
    for (std::size_t i = first_maps; i < maps.size(); ++i) {
        if (const Texture& texture = material.*maps[i].member)
            parts["material extensions"].add(owner, slot, i, texture);
    }
}

/// A model is fed once however often it is placed, and is known by its order of first appearance.
void add_models(Digests& parts, const std::vector<PlacedModel>& models) {
    std::map<const Model*, std::size_t> numbers;
    std::size_t placed = 0;
    for (const auto& [model, placement, material] : models) {
        const auto [entry, is_new] = numbers.try_emplace(model.get(), numbers.size());
        const std::size_t number = entry->second;
        const auto& [scale, rotation, position] = placement;
        parts["placement of models"].add(number, scale, rotation, position);
        parts["materials of models"].add(material.has_value());
        if (material) parts["materials of models"].add(*material);
        if (material) add_material_extensions(parts, placed, model->materials.size(), *material);
        ++placed;
        if (!is_new) continue;
        // Nodes show only through the instances and lights that they are flattened into.
        const auto& instances = model->instances;
        std::set<std::uint32_t> shown;
        for (const Instance& instance : instances) shown.insert(instance.mesh);
        for (const std::uint32_t mesh : shown) parts["meshes"].add(number, model->meshes[mesh]);
        for (const Instance& instance : instances) parts["placement of models"].add(number, instance);
        for (const Node& node : model->nodes) {
            for (const Attribute& property : node.properties)
                parts["properties of objects"].add(number, property.name, property.values);
        }
        const auto& materials = model->materials;
        for (const MeshMaterial& own : materials) parts["materials of models"].add(number, own);
        for (std::size_t slot = 0; slot < materials.size(); ++slot)
            add_material_extensions(parts, number, slot, materials[slot]);
        for (const TextureImage& image : model->images) parts["textures"].add(number, image);
        for (const SceneLamp& light : model->lights) parts["lights of models"].add(number, light);
    }
}

void add_atmosphere(Digest& part, const MeshMaterial& air) {
    part.add(air.medium, air.medium_scattering, air.medium_absorption, air.medium_emission,
             air.medium_anisotropy);
    if (air.graph) part.add(*air.graph);
}

PictureIdentity identify(const Scene& scene, std::uint64_t seed, const ArrayDigest& of_array) {
    const auto& [camera, max_depth, max_medium_bounces, lighting, medium, spheres, models, environment,
                 motion, lamps, ground, atmosphere, transparent_glass, clamp, regularise, limits, sensor,
                 light_groups] = scene;
    Digests parts{of_array};
    parts["camera"].add(camera);
    if (camera.clipping != ClippingPlanes{})
        parts["clipping planes"].add(camera.clipping.near_plane, camera.clipping.far_plane);
    if (medium != Medium{}) parts["medium"].add(medium);
    if (!spheres.empty()) {
        Digest &shapes = parts["spheres"], &materials = parts["materials of spheres"];
        std::map<const Model*, std::size_t> surfaces;
        for (const auto& [centre, radius, material, surface] : spheres) {
            shapes.add(centre, radius);
            materials.add(material);
            if (!surface) continue;
            const auto [entry, is_new] = surfaces.try_emplace(surface.get(), surfaces.size());
            materials.add(entry->second);
            if (!is_new) continue;
            materials.add(surface->materials[0]);
            add_material_extensions(parts, models.size() + entry->second, 0, surface->materials[0]);
            for (const TextureImage& image : surface->images) parts["textures"].add(image);
        }
    }
    add_models(parts, models);
    if (motion) {
        for (const Camera& step : motion->cameras) parts["motion"].add(step);
        for (const auto& [instance, path] : motion->paths)
            parts["motion"].add(instance.first, instance.second, path);
    }
    for (const SceneLamp& lamp : lamps) parts["lamps"].add(lamp);
    if (ground) parts["ground"].add(ground->centre, ground->half_width);
    if (atmosphere && atmosphere->has_medium()) add_atmosphere(parts["atmosphere"], *atmosphere);
    if (max_medium_bounces != depth_limit &&
        any_material(scene, [](const MeshMaterial& material) { return material.has_medium(); }))
        parts["bounces in media"].add(max_medium_bounces);
    if (transparent_glass) parts["transparent glass"].add(transparent_glass);
    if (clamp > 0) parts["clamp"].add(clamp);
    if (regularise) parts["regularisation"].add(regularise);
    if (limits != PathLimits{}) parts["limits on paths"].add(limits);
    const auto& [filter, filter_width, exposure] = sensor;
    if (filter != PixelFilter::Box) parts["pixel filter"].add(filter, filter_width);
    if (exposure != 1) parts["film exposure"].add(exposure);
    const auto& [colour, map, rotation, transparent, graph, suns, rules] = environment;
    if (rules != Environment{}.rules) parts["environment"].add("rules", rules);
    if (transparent) parts["background"].add(transparent);
    if (!colour.is_black()) {
        parts["environment"].add(colour);
        if (map) parts["environment"].add(rotation, map->width, map->height, map->texels);
        if (graph) parts["environment"].add(rotation, *graph);
        for (const SceneLamp& sun : suns) parts["environment"].add(sun);
    }

    PictureIdentity identity{seed, static_cast<std::uint32_t>(max_depth), lighting};
    for (const auto& [name, digest] : parts.by_name) identity.parts[name] = digest.value();
    return identity;
}

}  // namespace

PictureIdentity identify_picture(const Scene& scene, std::uint64_t seed) {
    return identify(scene, seed, {});
}

std::uint64_t SceneDigester::digest(Scene scene) {
    std::map<const void*, std::uint64_t> arrays;
    const PictureIdentity identity = identify(scene, 0, [&](const void* bytes, std::size_t size) {
        const auto [entry, is_new] = arrays.try_emplace(bytes);
        const auto known = arrays_.find(bytes);
        if (is_new) entry->second = known != arrays_.end() ? known->second : XXH3_64bits(bytes, size);
        return entry->second;
    });
    arrays_ = std::move(arrays);
    last_ = std::move(scene);
    ByteWriter whole;
    whole.put(identity.max_depth, static_cast<std::uint32_t>(identity.lighting));
    for (const auto& [name, part] : identity.parts) whole.put(name, part);
    return XXH3_64bits(whole.bytes.data(), whole.bytes.size());
}

}  // namespace equilux
