#include "engine/io/mesh/polygons.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "engine/io/mesh/polygon.hpp"
#include "engine/io/mesh/position_index.hpp"
#include "engine/io/mesh/smoother.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

namespace {

void check(const Polygons& polygons, const Import& import) {
    const std::size_t faces = polygons.corner_counts.size();
    const std::size_t corners =
        std::reduce(polygons.corner_counts.begin(), polygons.corner_counts.end(), std::size_t{0},
                    [](std::size_t a, std::size_t b) { return a + b; });
    const auto fits = [](const auto& list, std::size_t size) { return list.empty() || list.size() == size; };
    const auto in_range = [&](const std::vector<std::uint32_t>& indices, std::size_t count) {
        return fits(indices, corners) && std::ranges::all_of(indices, [&](std::uint32_t index) {
                   return index < count || index == no_index;
               });
    };
    if (polygons.position_indices.size() != corners ||
        !(polygons.colour_indices.empty() ? fits(polygons.colours, polygons.positions.size())
                                          : in_range(polygons.colour_indices, polygons.colours.size())) ||
        !in_range(polygons.second_uv_indices, polygons.uvs.size()) ||
        !in_range(polygons.normal_indices, polygons.normals.size()) ||
        !in_range(polygons.uv_indices, polygons.uvs.size()) || !fits(polygons.materials, faces) ||
        !fits(polygons.smoothing_groups, faces) || !fits(polygons.face_colours, faces) ||
        std::ranges::any_of(polygons.corner_counts,
                            [](std::size_t count) { return count < 3 || count > polygon_corner_limit; })) {
        import.fail("damaged mesh: its faces do not match its vertices");
    }
    if (corners - 2 * faces > triangle_limit) import.fail("more triangles than the limit of 100 million");
}

/// A box around the positions that faces use.
Bounds checked_bounds(const Polygons& polygons, const Import& import) {
    std::vector<bool> used(polygons.positions.size());
    for (const std::uint32_t index : polygons.position_indices) {
        if (index >= used.size())
            import.fail("vertex index {} is out of range: there are {} vertices", index, used.size());
        used[index] = true;
    }
    Bounds bounds;
    for (std::size_t index = 0; index < used.size(); ++index) {
        if (!used[index]) continue;
        require_moderate_vertex(polygons.positions[index], import);
        bounds.include(polygons.positions[index]);
    }
    return bounds;
}

template <typename Value>
void zero_where_not_finite(std::vector<Value>& values) {
    for (Value& value : values) {
        if (!std::ranges::all_of(value, is_moderate)) value = {};
    }
}

template <typename Value>
void gather(std::vector<Value>& values, const std::vector<std::uint32_t>& places) {
    if (values.empty()) return;
    std::vector<Value> gathered(places.size());
    std::ranges::transform(places, gathered.begin(), [&](std::uint32_t place) { return values[place]; });
    values = std::move(gathered);
}

void cut_into_triangles(Polygons& polygons, const std::vector<Float3>& positions) {
    if (polygons.position_indices.size() == 3 * polygons.corner_counts.size()) return;
    std::vector<std::uint32_t> corners, faces;
    std::vector<Vec3> points;
    for (std::uint32_t face = 0, first = 0; face < polygons.corner_counts.size();
         first += polygons.corner_counts[face++]) {
        points.clear();
        for (const std::uint32_t index :
             std::span(polygons.position_indices).subspan(first, polygons.corner_counts[face]))
            points.push_back(to_vec3(positions[index]));
        for (const auto& places : triangulate(points)) {
            for (const std::size_t place : places)
                corners.push_back(static_cast<std::uint32_t>(first + place));
            faces.push_back(face);
        }
    }
    for (auto* indices : {&polygons.position_indices, &polygons.normal_indices, &polygons.uv_indices,
                          &polygons.second_uv_indices, &polygons.colour_indices})
        gather(*indices, corners);
    gather(polygons.materials, faces);
    gather(polygons.smoothing_groups, faces);
    gather(polygons.face_colours, faces);
    gather(polygons.back_to_back, faces);
}

/// Makes corners at one place use one vertex, so that the seams between patches can be smoothed.
std::vector<std::uint32_t> welded_corners(const Polygons& faces, const std::vector<Float3>& positions) {
    PositionIndex index;
    std::vector<std::uint32_t> firsts, twins(positions.size());
    for (std::uint32_t vertex = 0; vertex < positions.size(); ++vertex) {
        const std::uint32_t number = index.number_of(to_vec3(positions[vertex]));
        if (number == firsts.size()) firsts.push_back(vertex);
        twins[vertex] = firsts[number];
    }
    std::vector<std::uint32_t> corners = faces.position_indices;
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
        if (faces.smoothing_groups.empty() || faces.smoothing_groups[corner / 3] == unstated_smoothing)
            corners[corner] = twins[corners[corner]];
    }
    return corners;
}

/// A Mesh has one vertex for each combination of attributes in use.
class VertexMaker {
public:
    VertexMaker(const Polygons& faces, const std::vector<Float3>& positions, BuiltMesh& built)
        : faces_(faces),
          positions_(positions),
          mesh_(built.mesh),
          sources_(built.sources),
          latest_(positions.size(), no_index) {}

    std::uint32_t vertex(std::size_t corner, Float3 normal) {
        const std::uint32_t position = faces_.position_indices[corner];
        const bool has_uvs = !faces_.uvs.empty(), has_second_uvs = !faces_.second_uv_indices.empty();
        const bool has_colours = !faces_.face_colours.empty() || !faces_.colours.empty();
        const Float2 uv = at(faces_.uvs, faces_.uv_indices, corner, {});
        const Float2 second_uv = at(faces_.uvs, faces_.second_uv_indices, corner, {});
        const Float4 colour = has_colours ? colour_at(corner) : Float4{};
        // Missing a match only costs a vertex, so the search is cut short.
        std::uint32_t known = latest_[position];
        for (int tries = 0; known != no_index && tries < 16; ++tries, known = earlier_[known]) {
            if (mesh_.normals[known] == normal && (!has_uvs || mesh_.uv_sets[0][known] == uv) &&
                (!has_second_uvs || mesh_.uv_sets[1][known] == second_uv) &&
                (!has_colours || mesh_.colours[known] == colour))
                return known;
        }
        earlier_.push_back(
            std::exchange(latest_[position], static_cast<std::uint32_t>(mesh_.positions.size())));
        mesh_.positions.push_back(positions_[position]);
        mesh_.normals.push_back(normal);
        if (has_uvs) mesh_.uv_sets[0].push_back(uv);
        if (has_second_uvs) mesh_.uv_sets[1].push_back(second_uv);
        if (has_colours) mesh_.colours.push_back(colour);
        if (faces_.is_deformed) sources_.push_back(position);
        return latest_[position];
    }

private:
    template <typename Value>
    static Value at(const std::vector<Value>& values, const std::vector<std::uint32_t>& indices,
                    std::size_t corner, Value absent) {
        return indices.empty() || indices[corner] == no_index ? absent : values[indices[corner]];
    }

    Float4 colour_at(std::size_t corner) const {
        if (!faces_.face_colours.empty()) return faces_.face_colours[corner / 3];
        return at(faces_.colours,
                  faces_.colour_indices.empty() ? faces_.position_indices : faces_.colour_indices, corner,
                  {1, 1, 1, 1});
    }

    const Polygons& faces_;
    const std::vector<Float3>& positions_;
    Mesh& mesh_;
    std::vector<std::uint32_t>& sources_;
    std::vector<std::uint32_t> latest_;   ///< For each position, the last vertex made from it.
    std::vector<std::uint32_t> earlier_;  ///< For each vertex, the one made before it from the same position.
};

BuiltMesh mesh_of_triangles(Polygons& faces, const std::vector<Float3>& positions) {
    // Vertices with colours or motions of their own stay apart, but are still smoothed together.
    std::vector<std::uint32_t> welded;
    if (faces.normals.empty()) {
        welded = welded_corners(faces, positions);
        if (faces.colours.empty() && !faces.is_deformed) faces.position_indices = std::exchange(welded, {});
    }
    const std::vector<std::uint32_t>& smoothed = welded.empty() ? faces.position_indices : welded;

    BuiltMesh built;
    Mesh& mesh = built.mesh;
    mesh.back_to_back = faces.back_to_back;
    mesh.triangles.resize(faces.position_indices.size() / 3);
    VertexMaker maker(faces, positions, built);
    std::optional<Smoother> smoother;
    for (std::size_t corner = 0; corner < faces.position_indices.size(); ++corner) {
        const bool has_normal = !faces.normal_indices.empty() && faces.normal_indices[corner] != no_index;
        if (!has_normal && !smoother)
            smoother.emplace(positions, smoothed, faces.smoothing_groups, faces.back_to_back);
        const Float3 normal = has_normal ? unit_or_zero(to_vec3(faces.normals[faces.normal_indices[corner]]))
                                         : smoother->normal(corner / 3, smoothed[corner]);
        Triangle& triangle = mesh.triangles[corner / 3];
        triangle.corners[corner % 3] = maker.vertex(corner, normal);
        if (!faces.materials.empty()) triangle.material = faces.materials[corner / 3];
    }
    return built;
}

}  // namespace

Vec3 origin_for(const Bounds& bounds) {
    const bool is_far = length(bounds.centre()) > 64 * length(bounds.high - bounds.low);
    return is_far ? bounds.centre() : Vec3{};
}

void require_moderate_vertex(Vec3 point, const Import& import) {
    if (is_moderate(point.x) && is_moderate(point.y) && is_moderate(point.z)) return;
    import.fail("a vertex is at {:g} {:g} {:g}, expected finite numbers up to {:g}", point.x, point.y,
                point.z, largest_magnitude);
}

BuiltMesh build_mesh(Polygons polygons, const Import& import) {
    check(polygons, import);
    if (polygons.corner_counts.empty()) return {};
    const Vec3 origin = origin_for(checked_bounds(polygons, import));
    std::vector<Float3> positions(polygons.positions.size());
    // A position that no face uses may be anything.
    std::ranges::transform(polygons.positions, positions.begin(), [&](Vec3 point) {
        return is_moderate(point.x) && is_moderate(point.y) && is_moderate(point.z)
                   ? to_float3(point - origin)
                   : Float3{};
    });
    polygons.positions = std::vector<Vec3>();
    zero_where_not_finite(polygons.normals);
    zero_where_not_finite(polygons.uvs);
    zero_where_not_finite(polygons.colours);
    zero_where_not_finite(polygons.face_colours);
    cut_into_triangles(polygons, positions);
    BuiltMesh built = mesh_of_triangles(polygons, positions);
    built.origin = origin;
    return built;
}

void add_only_mesh(Polygons polygons, const Import& import, Model& model) {
    BuiltMesh built = build_mesh(std::move(polygons), import);
    if (built.mesh.triangles.empty()) return;
    built.mesh.name = import.path().stem().string();
    model.meshes.push_back(std::move(built.mesh));
    const Transform place{.origin = built.origin};
    model.instances.push_back({0, import.has_z_up() ? z_up_to_y_up * place : place});
}

void decode_srgb_colours(std::vector<Float4>& colours) {
    const bool are_bytes =
        std::ranges::any_of(colours, [](const Float4& colour) { return std::ranges::max(colour) >= 2; });
    for (Float4& colour : colours) {
        for (int i = 0; i < 3; ++i) colour[i] = decode_srgb(colour[i] / (are_bytes ? 255.0F : 1.0F));
    }
}

void fail_as_point_cloud(const Import& import) {
    import.fail(
        "this is a point cloud, which has no triangles to render; make a surface from it first, as with "
        "MeshLab's Poisson reconstruction, or show it as spheres with 'points FILE radius R' in a .scn file");
}

MeshMaterial default_material(const Polygons& polygons) {
    MeshMaterial material;
    if (!polygons.colours.empty() || !polygons.face_colours.empty()) material.colour = {1, 1, 1};
    return material;
}

}  // namespace equilux
