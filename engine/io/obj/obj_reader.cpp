#include <algorithm>
#include <numeric>
#include <span>
#include <sstream>

#include <tiny_obj_loader.h>

#include "engine/io/model_readers.hpp"
#include "engine/io/obj/mtl_reader.hpp"
#include "engine/io/polygon.hpp"

namespace equilux {

namespace {

/// Tells tinyobjloader that the material named N is number N.
class NumberedMaterials : public tinyobj::MaterialReader {
public:
    explicit NumberedMaterials(std::size_t count) : count_(static_cast<int>(count)) {}

    bool operator()(const std::string& /*library*/, std::vector<tinyobj::material_t>* /*materials*/,
                    std::map<std::string, int>* numbers, std::string* /*warning*/,
                    std::string* /*error*/) override {
        for (int number = 0; number < count_; ++number) numbers->emplace(std::to_string(number), number);
        return true;
    }

private:
    int count_;
};

Float3 triple(const std::vector<float>& numbers, std::size_t index) {
    return {numbers[3 * index], numbers[3 * index + 1], numbers[3 * index + 2]};
}

Float3 unit_or_zero(Vec3 direction) {
    return direction == Vec3{} ? Float3{} : to_float3(unit(direction));
}

/// tinyobjloader's own triangles spill out of concave polygons.
tinyobj::mesh_t triangulated(tinyobj::mesh_t polygons, const std::vector<std::uint16_t>& corner_counts,
                             const std::vector<float>& positions) {
    if (polygons.indices.size() == 3 * corner_counts.size()) return polygons;
    tinyobj::mesh_t faces;
    std::vector<Vec3> points;
    const tinyobj::index_t* corners = polygons.indices.data();
    for (std::size_t polygon = 0; polygon < corner_counts.size(); corners += corner_counts[polygon++]) {
        points.clear();
        for (const tinyobj::index_t& corner : std::span(corners, corner_counts[polygon]))
            points.push_back(to_vec3(triple(positions, corner.vertex_index)));
        for (const auto& places : triangulate(points)) {
            for (const std::size_t place : places) faces.indices.push_back(corners[place]);
            faces.material_ids.push_back(polygons.material_ids[polygon]);
            faces.smoothing_group_ids.push_back(polygons.smoothing_group_ids[polygon]);
        }
    }
    return faces;
}

/// Makes corners at one place use one vertex, so that the seams between patches can be smoothed.
void weld(tinyobj::mesh_t& faces, const std::vector<float>& positions) {
    std::vector<std::pair<Float3, int>> sorted(positions.size() / 3);
    for (int i = 0; i < std::ssize(sorted); ++i) sorted[i] = {triple(positions, i), i};
    std::ranges::sort(sorted);
    std::vector<int> twin(sorted.size());
    for (std::size_t i = 0; i < sorted.size(); ++i) {
        const bool repeats = i > 0 && sorted[i].first == sorted[i - 1].first;
        twin[sorted[i].second] = repeats ? twin[sorted[i - 1].second] : sorted[i].second;
    }
    for (std::size_t corner = 0; corner < faces.indices.size(); ++corner) {
        int& vertex = faces.indices[corner].vertex_index;
        if (faces.smoothing_group_ids[corner / 3] == unstated_smoothing) vertex = twin[vertex];
    }
}

/// Supplies the normals that a file leaves out, from the faces around each vertex.
class Smoother {
public:
    Smoother(const std::vector<float>& positions, const tinyobj::mesh_t& faces)
        : faces_(faces), starts_(positions.size() / 3 + 1), neighbours_(faces.indices.size()) {
        for (std::size_t corner = 0; corner < faces.indices.size(); corner += 3) {
            const auto at = [&](std::size_t i) {
                return to_vec3(triple(positions, faces.indices[corner + i].vertex_index));
            };
            const Vec3 across = cross(at(1) - at(0), at(2) - at(0));
            sides_.push_back({unit_or_zero(across), static_cast<float>(length(across))});
        }
        for (const tinyobj::index_t& corner : faces.indices) ++starts_[corner.vertex_index];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (std::size_t corner = 0; corner < faces.indices.size(); ++corner) {
            neighbours_[--starts_[faces.indices[corner].vertex_index]] =
                static_cast<std::uint32_t>(corner / 3);
        }
    }

    /// Zero where the face is flat.
    Float3 normal(std::size_t face, std::size_t vertex) const {
        const std::span around(neighbours_.begin() + starts_[vertex],
                               neighbours_.begin() + starts_[vertex + 1]);
        const unsigned group = faces_.smoothing_group_ids[face];
        // The cost is the square of this count, and such a hub is the middle of a disc or the tip of a cone.
        constexpr std::size_t most_neighbours = 256;
        if (group == 0 || around.size() > most_neighbours) return {};
        // Where the file does not say, scans come out smooth and boxes keep their edges.
        const double least_cosine = group == unstated_smoothing ? std::cos(radians(40)) : -2;
        const Vec3 own = to_vec3(sides_[face].normal);
        Vec3 sum;
        for (const std::uint32_t other : around) {
            const Vec3 normal = to_vec3(sides_[other].normal);
            if (faces_.smoothing_group_ids[other] == group && dot(own, normal) > least_cosine)
                sum = sum + normal * sides_[other].area;
        }
        return unit_or_zero(sum);
    }

private:
    struct Side {
        Float3 normal;
        float area;
    };

    const tinyobj::mesh_t& faces_;
    std::vector<Side> sides_;
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> neighbours_;
};

/// OBJ indexes each attribute separately; a Mesh has one vertex for each combination in use.
class MeshBuilder {
public:
    explicit MeshBuilder(const tinyobj::attrib_t& attributes)
        : attributes_(attributes), latest_(attributes.vertices.size() / 3, none) {
        // Some scanners write bytes.
        if (std::ranges::any_of(attributes.colors, [](float value) { return value >= 2; }))
            full_colour_ = 255;
    }

    Mesh build(const tinyobj::mesh_t& faces, std::uint32_t default_material) && {
        std::optional<Smoother> smoother;
        mesh_.triangles.resize(faces.indices.size() / 3);
        for (std::size_t face = 0; face < mesh_.triangles.size(); ++face) {
            Triangle& triangle = mesh_.triangles[face];
            triangle.material = faces.material_ids[face] < 0 ? default_material : faces.material_ids[face];
            for (std::size_t i = 0; i < 3; ++i) {
                const tinyobj::index_t corner = faces.indices[3 * face + i];
                if (corner.normal_index < 0 && !smoother) smoother.emplace(attributes_.vertices, faces);
                const Float3 normal =
                    corner.normal_index < 0
                        ? smoother->normal(face, corner.vertex_index)
                        : unit_or_zero(to_vec3(triple(attributes_.normals, corner.normal_index)));
                triangle.corners[i] = vertex(corner.vertex_index, normal, uv(corner.texcoord_index));
            }
        }
        if (attributes_.texcoords.empty()) mesh_.uv_sets[0] = std::vector<Float2>();
        return std::move(mesh_);
    }

private:
    static constexpr std::uint32_t none = ~0U;

    Float2 uv(int index) const {
        if (index < 0) return {};
        return {attributes_.texcoords[2 * index], 1 - attributes_.texcoords[2 * index + 1]};
    }

    std::uint32_t vertex(int position, Float3 normal, Float2 coordinates) {
        // Missing a match only costs a vertex, so the search is cut short.
        std::uint32_t known = latest_[position];
        for (int tries = 0; known != none && tries < 16; ++tries, known = earlier_[known]) {
            if (mesh_.normals[known] == normal && mesh_.uv_sets[0][known] == coordinates) return known;
        }
        earlier_.push_back(
            std::exchange(latest_[position], static_cast<std::uint32_t>(mesh_.positions.size())));
        mesh_.positions.push_back(triple(attributes_.vertices, position));
        mesh_.normals.push_back(normal);
        mesh_.uv_sets[0].push_back(coordinates);
        if (attributes_.colors.size() == attributes_.vertices.size()) {
            const auto channel = [&](int i) {
                return decode_srgb(attributes_.colors[3 * position + i] / full_colour_);
            };
            mesh_.colours.push_back({channel(0), channel(1), channel(2), 1});
        }
        return latest_[position];
    }

    const tinyobj::attrib_t& attributes_;
    float full_colour_ = 1;
    Mesh mesh_;
    std::vector<std::uint32_t> latest_;   ///< For each position, the last vertex made from it.
    std::vector<std::uint32_t> earlier_;  ///< For each vertex, the one made before it from the same position.
};

}  // namespace

Model read_obj(Import& import) {
    ObjText text = check_obj_text(import);
    Model model;
    read_mtl_materials(text, import, model);
    const auto default_material = static_cast<std::uint32_t>(model.materials.size());
    model.materials.emplace_back();

    std::istringstream geometry(std::move(text.geometry));
    NumberedMaterials numbered(text.materials.size());
    tinyobj::attrib_t attributes;
    std::vector<tinyobj::shape_t> shapes;
    std::vector<tinyobj::material_t> unused;
    std::string warning;
    std::string error;
    if (!tinyobj::LoadObj(&attributes, &shapes, &unused, &warning, &error, &geometry, &numbered,
                          /*triangulate=*/false, /*default_vcols_fallback=*/false)) {
        import.fail("{}", error);
    }
    if (!warning.empty()) import.warn("{}", warning);
    // The checked text has no groups, so there is one shape at most.
    if (shapes.empty() || shapes[0].mesh.indices.empty()) return model;
    tinyobj::mesh_t faces = triangulated(std::move(shapes[0].mesh), text.corner_counts, attributes.vertices);
    if (attributes.normals.empty() && attributes.colors.empty()) weld(faces, attributes.vertices);
    model.meshes.push_back(MeshBuilder(attributes).build(faces, default_material));
    model.instances.emplace_back();
    return model;
}

}  // namespace equilux
