#include <algorithm>
#include <map>
#include <numeric>

#include "engine/io/gltf/gltf_file.hpp"

namespace equilux::gltf {

namespace {

constexpr Float4 white{1, 1, 1, 1};

std::size_t triangles_in(int mode, std::size_t index_count) {
    if (mode == Triangles) return index_count / 3;
    return index_count < 3 ? 0 : index_count - 2;
}

/// Where a triangle's corners are in the primitive's list of indices.
std::array<std::size_t, 3> corner_places(int mode, std::size_t triangle) {
    if (mode == Triangles) return {3 * triangle, 3 * triangle + 1, 3 * triangle + 2};
    if (mode == TriangleFan) return {triangle + 1, triangle + 2, 0};
    const std::size_t odd = triangle % 2;
    return {triangle, triangle + 1 + odd, triangle + 2 - odd};
}

class MeshReader {
public:
    MeshReader(const GltfFile& file, int index, std::size_t& triangle_count)
        : file_(file), index_(index), triangle_count_(triangle_count) {}

    Mesh read() && {
        for (const Primitive& primitive : file_.primitives(index_)) {
            if (primitive.mode < Triangles || primitive.mode > TriangleFan) {
                file_.import().warn_about("mesh", text_in(file_.list("meshes")[index_], "name"), index_,
                                          "points and lines have no surface, and are left out");
            } else if (primitive.attributes.contains("POSITION")) {
                add_primitive(primitive);
            }
        }
        pad(mesh_.normals, {});
        pad(mesh_.tangents, {});
        pad(mesh_.colours, white);
        for (std::vector<Float2>& uvs : mesh_.uv_sets) pad(uvs, {});
        for (std::vector<Influences>& set : mesh_.influences) set.resize(mesh_.positions.size());
        for (MorphTarget& target : mesh_.morph_targets) {
            for (auto* offsets : {&target.positions, &target.normals, &target.tangents}) pad(*offsets, {});
        }
        for (Float3& normal : mesh_.normals) {
            if (normal != Float3{}) normal = to_float3(unit(to_vec3(normal)));
        }
        return std::move(mesh_);
    }

private:
    struct VertexRange {
        std::size_t first;
        std::size_t count;
    };

    void add_primitive(const Primitive& primitive) {
        const Json::array_t& materials = file_.list("materials");
        const int counted = primitive.indices >= 0 ? primitive.indices : primitive.attributes.at("POSITION");
        const std::size_t triangles = triangles_in(primitive.mode, file_.accessor(counted).count);
        if (triangles > triangle_limit - triangle_count_)
            file_.import().fail("more triangles than the limit of 100 million");
        triangle_count_ += triangles;

        // Primitives often differ only in their indices and material.
        std::vector<Attributes> key{primitive.attributes};
        key.insert(key.end(), primitive.targets.begin(), primitive.targets.end());
        auto known = vertices_.find(key);
        if (known == vertices_.end()) known = vertices_.emplace(key, add_vertices(primitive)).first;
        const VertexRange vertices = known->second;

        std::vector<std::uint32_t> indices;
        if (primitive.indices >= 0) {
            indices = file_.indices(primitive.indices);
        } else {
            indices.resize(vertices.count);
            std::iota(indices.begin(), indices.end(), 0U);
        }
        Triangle triangle{.material = static_cast<std::uint32_t>(materials.size())};
        if (const int material = material_in_variant(*primitive.source, chosen_variant(file_));
            material >= 0) {
            file_.at(materials, material, "material");
            triangle.material = material;
        }
        for (std::size_t i = 0; i < triangles; ++i) {
            std::ranges::transform(
                corner_places(primitive.mode, i), triangle.corners.begin(), [&](std::size_t place) {
                    if (indices[place] >= vertices.count) {
                        file_.import().fail(
                            "vertex index {} in mesh {} is out of range: there are {} vertices",
                            indices[place], index_, vertices.count);
                    }
                    return static_cast<std::uint32_t>(vertices.first + indices[place]);
                });
            mesh_.triangles.push_back(triangle);
        }
    }

    VertexRange add_vertices(const Primitive& primitive) {
        const VertexRange range{mesh_.positions.size(),
                                file_.accessor(primitive.attributes.at("POSITION")).count};
        if (range.count > 3 * triangle_limit - range.first) {
            file_.import().fail("mesh {} has more vertices than the limit of 300 million", index_);
        }
        add_attribute(primitive.attributes, "POSITION", range, mesh_.positions);
        add_attribute(primitive.attributes, "NORMAL", range, mesh_.normals);
        add_attribute(primitive.attributes, "TANGENT", range, mesh_.tangents);
        add_attribute(primitive.attributes, "COLOR_0", range, mesh_.colours, white, 3);
        add_attribute(primitive.attributes, "TEXCOORD_0", range, mesh_.uv_sets[0]);
        add_attribute(primitive.attributes, "TEXCOORD_1", range, mesh_.uv_sets[1]);
        add_deformations(primitive, range);
        return range;
    }

    void add_deformations(const Primitive& primitive, VertexRange range) {
        const auto names = [](std::size_t set) {
            return std::pair{fmt::format("JOINTS_{}", set), fmt::format("WEIGHTS_{}", set)};
        };
        std::size_t sets = 0;
        while (primitive.attributes.contains(names(sets).first) &&
               primitive.attributes.contains(names(sets).second))
            ++sets;
        mesh_.influences.resize(std::max(mesh_.influences.size(), sets));
        mesh_.morph_targets.resize(std::max(mesh_.morph_targets.size(), primitive.targets.size()));
        // Each of these lists will be as long as the whole mesh, whichever primitive has it.
        file_.import().check_expansion(static_cast<double>(mesh_.positions.size()) *
                                       static_cast<double>(mesh_.influences.size() * sizeof(Influences) +
                                                           mesh_.morph_targets.size() * sizeof(Float3)));

        for (std::size_t set = 0; set < sets; ++set) {
            std::vector<Float4> joints, weights;
            add_attribute(primitive.attributes, names(set).first, {0, range.count}, joints);
            add_attribute(primitive.attributes, names(set).second, {0, range.count}, weights);
            mesh_.influences[set].resize(range.first);
            for (std::size_t i = 0; i < range.count; ++i) {
                Influences& vertex = mesh_.influences[set].emplace_back(Influences{.weights = weights[i]});
                std::ranges::transform(joints[i], vertex.joints.begin(), [](float joint) {
                    return static_cast<std::uint16_t>(clamped(joint, 0, UINT16_MAX));
                });
            }
        }
        for (std::size_t i = 0; i < primitive.targets.size(); ++i) {
            add_attribute(primitive.targets[i], "POSITION", range, mesh_.morph_targets[i].positions);
            add_attribute(primitive.targets[i], "NORMAL", range, mesh_.morph_targets[i].normals);
            add_attribute(primitive.targets[i], "TANGENT", range, mesh_.morph_targets[i].tangents);
        }
    }

    template <std::size_t Width>
    void add_attribute(const Attributes& attributes, const std::string& name, VertexRange range,
                       std::vector<std::array<float, Width>>& target, std::array<float, Width> absent = {},
                       std::size_t least_width = Width) {
        const auto accessor = attributes.find(name);
        if (accessor == attributes.end()) return;
        const Elements<float> elements =
            name == "POSITION" ? file_.floats(accessor->second, least_width, Width, name)
                               : file_.floats_or_zeros(accessor->second, least_width, Width, name);
        if (elements.size() != range.count) {
            file_.import().fail("mesh {} has {} values of {} for {} vertices", index_, elements.size(), name,
                                range.count);
        }
        target.resize(range.first + range.count, absent);
        for (std::size_t i = 0; i < range.count; ++i) {
            std::copy_n(&elements.numbers[i * elements.width], elements.width,
                        target[range.first + i].begin());
        }
    }

    template <typename Value>
    void pad(std::vector<Value>& attribute, Value absent) const {
        if (!attribute.empty()) attribute.resize(mesh_.positions.size(), absent);
    }

    const GltfFile& file_;
    int index_;
    std::size_t& triangle_count_;
    Mesh mesh_;
    std::map<std::vector<Attributes>, VertexRange> vertices_;
};

}  // namespace

Mesh read_gltf_mesh(const GltfFile& file, int index, std::size_t& triangle_count) {
    return MeshReader(file, index, triangle_count).read();
}

}  // namespace equilux::gltf
