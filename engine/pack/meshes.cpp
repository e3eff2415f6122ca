// A mesh's vertices and triangles, as kernels/geometry/triangles.cl reads them.

#include <algorithm>

#include "engine/base/parallel.hpp"
#include "engine/pack/curves.hpp"
#include "engine/pack/pieces.hpp"
#include "engine/pack/rows.hpp"
#include "engine/pack/tangents.hpp"

namespace equilux {

namespace {

float two_levels(float low, float high) {
    const auto level = [](float value) {
        return static_cast<std::uint32_t>(std::lrint(65535 * std::clamp(value, 0.0F, 1.0F)));
    };
    return std::bit_cast<float>(level(low) | level(high) << 16);
}

Vec3 unit_or_zero(Vec3 vector) {
    const double square = dot(vector, vector);
    return square > 0 ? vector * (1 / std::sqrt(square)) : vector;
}

template <typename Value>
Value attribute(const std::vector<Value>& values, std::size_t vertex, Value otherwise = {}) {
    return values.empty() ? otherwise : values[vertex];
}

const std::vector<Float3>& positions_at(const Mesh& mesh, std::size_t key) {
    return mesh.keys.empty() ? mesh.positions : mesh.keys[key].positions;
}

void write_key_vertices(const Piece& piece, std::size_t key, std::size_t rows_each,
                        const std::vector<Float4>& tangents, kernel::float4* rows) {
    const Mesh& mesh = *piece.mesh;
    const Transform inverse = piece.place.inverse();
    const bool mirrored = piece.place.determinant() < 0, is_round = mesh.shape != MeshShape::Triangles;
    const std::vector<Float3> derivatives =
        is_round ? curve_derivatives(mesh, positions_at(mesh, key)) : std::vector<Float3>{};
    const std::vector<Float3>& normals = is_round            ? derivatives
                                         : mesh.keys.empty() ? mesh.normals
                                                             : mesh.keys[key].normals;
    for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex, rows += rows_each) {
        const Vec3 normal = to_vec3(attribute(normals, vertex));
        rows[0] = to_float4(is_round ? normal
                                     : unit_or_zero({dot(inverse.x, normal), dot(inverse.y, normal),
                                                     dot(inverse.z, normal)}));
        if (rows_each == 1) continue;
        const Float2 first_set = attribute(mesh.uv_sets[0], vertex),
                     second_set = attribute(mesh.uv_sets[1], vertex);
        rows[1] = {first_set[0], first_set[1], second_set[0], second_set[1]};
        // A tangent says nothing without the normal that it was made for.
        const auto [x, y, z, side] = normal == Vec3{} ? Float4{} : attribute(tangents, vertex);
        rows[2] =
            to_float4(unit_or_zero(piece.place.direction({x, y, z})) * ((side < 0) != mirrored ? 2 : 1));
        const Float4 colour = piece.materials->front().takes_vertex_colours
                                  ? attribute(mesh.colours, vertex, {1, 1, 1, 1})
                                  : Float4{1, 1, 1, 1};
        rows[0].w = two_levels(colour[0], colour[1]);
        rows[2].w = two_levels(colour[2], colour[3]);
    }
}

/// Photons start only on plain triangles, and only triangles have an inside.
int unsupported_flags(const Piece& piece) {
    return (piece.is_plain() ? 0 : kernel::SURFACE_CASTER | kernel::SURFACE_STRONG_CASTER) |
           (piece.mesh->shape == MeshShape::Triangles ? 0 : kernel::SURFACE_SKIN) |
           (piece.mesh->shape == MeshShape::Curves ? kernel::SURFACE_SOLID | kernel::SURFACE_SINGLE_SIDED
                                                   : 0);
}

void write_key_triangles(const Piece& piece, std::size_t key, kernel::Triangle* record) {
    const Mesh& mesh = *piece.mesh;
    const std::vector<Float3>& positions = positions_at(mesh, key);
    const bool mirrored = piece.place.determinant() < 0, is_round = mesh.shape != MeshShape::Triangles;
    const std::vector<Float3> derivatives =
        is_round ? curve_derivatives(mesh, positions) : std::vector<Float3>{};
    const auto corner = [&](std::uint32_t index) {
        return to_float4(piece.place.point(to_vec3(positions[index])));
    };
    const std::uint32_t first = piece.first_vertex;
    const int kept_flags = ~unsupported_flags(piece);
    for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
        const Triangle& source = mesh.triangles[index];
        auto [i, j, k] = source.corners;
        if (mirrored) std::swap(j, k);
        const MaterialUse& material = (*piece.materials)[source.material];
        *record = {corner(i), corner(j), corner(k), {first + i, first + j, first + k}, material.index};
        if (is_round) {
            const double stray = stray_of(to_vec3(positions[i]), to_vec3(derivatives[i]),
                                          to_vec3(positions[j]), to_vec3(derivatives[j]));
            record->c = {mesh.radii[i], mesh.radii[j], static_cast<float>(stray)};
        }
        constexpr int backed = kernel::SURFACE_SINGLE_SIDED | kernel::SURFACE_BACKED;
        record->a.w = static_cast<float>(piece.number);
        record->b.w = static_cast<float>((material.flags & kept_flags) |
                                         (attribute(mesh.back_to_back, index) != 0 ? backed : 0));
        record++->c.w = std::bit_cast<float>(-1);
    }
}

void fill_vertices(const Piece& piece, std::size_t rows_each, kernel::float4* rows) {
    const Mesh& mesh = *piece.mesh;
    const bool has_tangents = rows_each > 1 && mesh.shape == MeshShape::Triangles;
    const std::vector<Float4> tangents =
        has_tangents ? shading_tangents(mesh, *piece.materials) : std::vector<Float4>{};
    for (std::size_t key = 0; key < piece.key_count(); ++key)
        write_key_vertices(piece, key, rows_each, tangents, rows + key * mesh.positions.size() * rows_each);
}

void fill_triangles(const Piece& piece, kernel::Triangle* triangles) {
    for (std::size_t key = 0; key < piece.key_count(); ++key)
        write_key_triangles(piece, key, triangles + key * piece.mesh->triangles.size());
}

}  // namespace

void write_vertices(const Piece& piece, std::size_t rows_each, Table& vertices) {
    const std::size_t rows = piece.key_count() * piece.mesh->positions.size() * rows_each;
    fill_vertices(piece, rows_each, vertices.edit(RowRange{piece.first_vertex * rows_each, rows}).data());
}

void write_triangles(const Piece& piece, Table& triangles) {
    const std::size_t count = piece.key_count() * piece.mesh->triangles.size();
    fill_triangles(piece, edit_records<kernel::Triangle>(triangles, piece.first_triangle, count).data());
}

void write_pieces(std::span<const Piece> pieces, std::size_t rows_each, Tables& tables) {
    constexpr std::size_t triangles_worth_a_thread = 4096;
    kernel::float4* const vertices = tables.vertices.edit().data();
    const std::span triangles = edit_records<kernel::Triangle>(tables.triangles);
    visit_in_parallel(pieces.size(), triangles.size() / triangles_worth_a_thread, [&](std::size_t index) {
        const Piece& piece = pieces[index];
        fill_vertices(piece, rows_each, vertices + piece.first_vertex * rows_each);
        fill_triangles(piece, triangles.data() + piece.first_triangle);
    });
}

PrimitiveBoxes boxes_of(const Piece& piece, std::size_t first_key, std::size_t last_key, BuildEffort effort,
                        const Tables& tables) {
    // A slanting strand fills little of its box, so it gets several while memory allows.
    constexpr std::size_t most_boxes = 3'000'000, most_parts = 4;
    const std::size_t count = piece.mesh->triangles.size();
    const MeshShape shape = piece.mesh->shape;
    const bool splits = shape == MeshShape::Curves && effort == BuildEffort::Thorough && !piece.deforms();
    const auto parts =
        static_cast<std::uint32_t>(splits ? std::clamp<std::size_t>(most_boxes / count, 1, most_parts) : 1);
    return {parts,
            [=, all = records<kernel::Triangle>(tables.triangles)](std::uint32_t index, std::uint32_t part) {
                Box box;
                for (std::size_t key = first_key; key <= last_key; ++key) {
                    const kernel::Triangle& record = all[index + key * count];
                    box.include(shape == MeshShape::Triangles
                                    ? box_around(record)
                                    : box_around_segment(record, 1.0 * part / parts, (part + 1.0) / parts));
                }
                return box;
            }};
}

}  // namespace equilux
