#include "engine/pack/curves.hpp"

#include <algorithm>
#include <cmath>

#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

double distance_to_line(Vec3 point, Vec3 start, Vec3 end) {
    const Vec3 line = end - start;
    const double part = std::clamp(dot(point - start, line) / (dot(line, line) + 1e-300), 0.0, 1.0);
    return length(start + line * part - point);
}

}  // namespace

std::vector<Float3> curve_derivatives(const Mesh& mesh, std::span<const Float3> positions) {
    std::vector<Float3> derivatives(positions.size());
    for (const Triangle& segment : mesh.triangles) {
        const std::uint32_t start = segment.corners[0], end = segment.corners[1];
        const Vec3 half = (to_vec3(positions[end]) - to_vec3(positions[start])) * 0.5;
        for (const std::uint32_t vertex : {start, end})
            derivatives[vertex] = to_float3(to_vec3(derivatives[vertex]) + half);
    }
    return derivatives;
}

double stray_of(Vec3 start, Vec3 start_derivative, Vec3 end, Vec3 end_derivative) {
    // As a Bézier curve, its inner two control points have at most three quarters of the weight.
    return 0.75 * std::max(distance_to_line(start + start_derivative * (1.0 / 3), start, end),
                           distance_to_line(end - end_derivative * (1.0 / 3), start, end));
}

Box box_around_segment(const kernel::Triangle& segment, double from, double to) {
    const Vec3 start = to_vec3(segment.a), line = to_vec3(segment.b) - start;
    const float radius = std::max(segment.c.x, segment.c.y) + segment.c.z;
    Box box = box_around(to_float3(start + line * from), radius);
    box.include(box_around(to_float3(start + line * to), radius));
    return box;
}

std::vector<Float4> strand_facts(const Mesh& mesh) {
    std::vector<Float4> facts(mesh.positions.size());
    float number = 0;
    for (auto segment = mesh.triangles.begin(); segment != mesh.triangles.end(); ++number) {
        const std::uint32_t first = segment->corners[0];
        std::uint32_t last = first;
        for (; segment != mesh.triangles.end() && segment->corners[0] == last; ++segment) {
            const std::uint32_t next = segment->corners[1];
            facts[next][0] =
                facts[last][0] +
                static_cast<float>(length(to_vec3(mesh.positions[next]) - to_vec3(mesh.positions[last])));
            last = next;
        }
        const float whole = facts[last][0];
        for (std::uint32_t vertex = first; vertex <= last; ++vertex)
            facts[vertex] = {whole > 0 ? facts[vertex][0] / whole : 0, whole, number, 1};
    }
    return facts;
}

}  // namespace equilux
