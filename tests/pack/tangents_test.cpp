#include "engine/pack/tangents.hpp"

#include <doctest/doctest.h>

#include <cmath>

namespace equilux::test {
namespace {

const std::vector<MaterialUse> mapped{{.tangent_map = Texture{}}};

/// Two square faces that meet along the y axis, and share no vertex. `far_u` is u at the second's far edge.
Mesh fold(float far_u) {
    Mesh mesh;
    mesh.positions = {{-1, 0, 0}, {0, 0, 0},  {0, 1, 0},  {-1, 1, 0},
                      {0, 0, 0},  {0, 0, -1}, {0, 1, -1}, {0, 1, 0}};
    const Float3 front{0, 0, 1}, side{1, 0, 0}, between{0.70710678F, 0, 0.70710678F};
    mesh.normals = {front, between, between, front, between, side, side, between};
    mesh.uv_sets[0] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}, {1, 1}, {far_u, 1}, {far_u, 0}, {1, 0}};
    mesh.triangles = {{{0, 1, 2}}, {{0, 2, 3}}, {{4, 5, 6}}, {{4, 6, 7}}};
    return mesh;
}

bool is(const Float4& tangent, Vec3 direction, float sign) {
    return length(Vec3{tangent[0], tangent[1], tangent[2]} - unit(direction)) < 1e-6 && tangent[3] == sign;
}

TEST_CASE("derived tangents follow u, lie across the normals, and are shared by equal vertices") {
    Mesh mesh = fold(2);
    CHECK(is(shading_tangents(mesh, mapped)[0], {1, 0, 0}, 1));
    CHECK(is(shading_tangents(mesh, mapped)[1], {1, 0, -1}, 1));
    // Shearing one face's coordinates turns its tangent, and half as far where the faces meet at equal
    // angles.
    mesh.normals.assign(8, {0, 0, 1});
    mesh.positions[5] = {1, 0, 0};
    mesh.positions[6] = {1, 1, 0};
    mesh.uv_sets[0][5][1] += 1;
    mesh.uv_sets[0][6][1] += 1;
    const std::vector<Float4> tangents = shading_tangents(mesh, mapped);
    CHECK(is(tangents[5], {1, 1, 0}, 1));
    CHECK(is(tangents[1], {1, std::sqrt(2) - 1, 0}, 1));
    CHECK(tangents[4] == tangents[1]);
    // So it does where the map wraps around, though the seam's two sides differ by rounding.
    for (std::size_t i = 4; i < 8; ++i) mesh.uv_sets[0][i][0] -= 1;
    mesh.positions[4][0] = 2e-16F;
    mesh.uv_sets[0][5][1] -= 0.5F;
    mesh.uv_sets[0][6][1] -= 0.5F;
    CHECK(shading_tangents(mesh, mapped)[4] == shading_tangents(mesh, mapped)[1]);
}

TEST_CASE("a mirrored part of a map has its own tangents, and given or needless ones are left alone") {
    Mesh mesh = fold(0);
    CHECK(is(shading_tangents(mesh, mapped)[1], {1, 0, -1}, 1));
    CHECK(is(shading_tangents(mesh, mapped)[4], {-1, 0, 1}, -1));
    CHECK(shading_tangents(mesh, std::vector<MaterialUse>(1)).empty());
    mesh.tangents.assign(8, {0, 1, 0, -1});
    CHECK(shading_tangents(mesh, mapped) == mesh.tangents);
}

}  // namespace
}  // namespace equilux::test
