// A mesh's vertices and triangles, as kernels/geometry/triangles.cl reads them.

#include <algorithm>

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

}  // namespace

void write_vertices(const Piece& piece, std::size_t rows_each, Table& vertices) {
    const Mesh& mesh = *piece.mesh;
    const Transform inverse = piece.place.inverse();
    const bool mirrored = piece.place.determinant() < 0;
    const std::vector<Float4> tangents =
        rows_each == 1 ? std::vector<Float4>{} : shading_tangents(mesh, *piece.materials);
    kernel::float4* rows =
        vertices.edit(RowRange{piece.first_vertex * rows_each, mesh.positions.size() * rows_each}).data();
    for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex, rows += rows_each) {
        const Vec3 normal = to_vec3(attribute(mesh.normals, vertex));
        rows[0] =
            to_float4(unit_or_zero({dot(inverse.x, normal), dot(inverse.y, normal), dot(inverse.z, normal)}));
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

void write_triangles(const Piece& piece, Table& triangles) {
    const Mesh& mesh = *piece.mesh;
    const bool mirrored = piece.place.determinant() < 0;
    const auto corner = [&](std::uint32_t index) {
        return to_float4(piece.place.point(to_vec3(mesh.positions[index])));
    };
    const std::uint32_t first = piece.first_vertex;
    kernel::Triangle* record =
        edit_records<kernel::Triangle>(triangles, piece.first_triangle, mesh.triangles.size()).data();
    for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
        const Triangle& source = mesh.triangles[index];
        auto [i, j, k] = source.corners;
        if (mirrored) std::swap(j, k);
        const MaterialUse& material = (*piece.materials)[source.material];
        *record = {corner(i), corner(j), corner(k), {first + i, first + j, first + k}, material.index};
        constexpr int backed = kernel::SURFACE_SINGLE_SIDED | kernel::SURFACE_BACKED;
        record->a.w = static_cast<float>(piece.number);
        record->b.w =
            static_cast<float>(material.flags | (attribute(mesh.back_to_back, index) != 0 ? backed : 0));
        record++->c.w = std::bit_cast<float>(-1);
    }
}

}  // namespace equilux
