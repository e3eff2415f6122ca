#include <algorithm>
#include <map>
#include <numeric>

#include "engine/pack/parts.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

/// The mean brightness of a triangle's emission, with the part of its texture that it really shows.
double mean_emission(const kernel::Triangle& triangle, const Tables& tables) {
    const kernel::Material& material = records<kernel::Material>(tables.materials)[triangle.material];
    if ((material.modes >> kernel::MAP_EMISSION & 1) == 0) return material.emission.w;
    const kernel::Texture& map = material.maps[kernel::MAP_EMISSION];
    std::array<Vec3, 3> corners;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const kernel::float4 sets = tables.vertices[3 * std::size_t{triangle.vertices[i]} + 1];
        const auto along = [&](kernel::float4 row) {
            return dot(to_vec3(row), to_vec3(sets)) + row.w * sets.w;
        };
        corners[i] = {along(map.u_row) + map.u_offset, along(map.v_row) + map.v_offset, 0};
    }
    const Vec3 to_b = corners[1] - corners[0], to_c = corners[2] - corners[0];
    const double texels_across =
        std::sqrt(std::max(dot(to_b, to_b), dot(to_c, to_c)) * map.width * map.height);
    constexpr double most_steps = 24;
    const int steps = static_cast<int>(texels_across < most_steps ? texels_across + 2 : most_steps);

    const auto texel_along = [](double place, int size, int wrap) {
        const double part = wrap == kernel::WRAP_REPEAT   ? place - std::floor(place)
                            : wrap == kernel::WRAP_MIRROR ? std::abs(std::remainder(place, 2))
                                                          : place;
        return static_cast<std::size_t>(part > 0 ? std::min(part * size, size - 1.0) : 0);
    };
    const auto texels = records<kernel::uint>(tables.texels);
    const auto levels = records<float>(tables.texels);
    double sum = 0;
    for (int i = 0; i < steps; ++i) {
        for (int j = 0; i + j < steps; ++j) {
            const Vec3 place = corners[0] + (to_b * i + to_c * j) * (1.0 / (steps - 1));
            const kernel::uint texel =
                texels[map.first_texel + texel_along(place.y, map.height, map.wrap_v) * map.width +
                       texel_along(place.x, map.width, map.wrap_u)];
            sum += dot(to_vec3(material.emission),
                       {levels[texel & 255], levels[texel >> 8 & 255], levels[texel >> 16 & 255]});
        }
    }
    // Steps that are wider than a texel may have missed a small bright spot.
    return sum / (1.5 * steps * (steps + 1)) + (texels_across < most_steps ? 0 : 0.02 * material.emission.w);
}

/// Half of a closed mesh, such as a bulb, faces away from any point outside. So it is chosen as if it shone
/// outwards only, which changes the noise and not the light. From inside, bounced rays cannot miss it.
void face_closed_meshes_outwards(std::span<LightBounds> lights, std::span<const kernel::Triangle> triangles) {
    std::vector<std::size_t> groups(lights.size());
    std::iota(groups.begin(), groups.end(), 0);
    const auto group_of = [&](std::size_t light) {
        while (groups[light] != light) light = groups[light] = groups[groups[light]];
        return light;
    };
    const auto triangle_of = [&](std::size_t light) {
        return triangles[lights[light].id - kernel::FIRST_TRIANGLE];
    };
    std::vector<std::pair<Float3, std::size_t>> corners;
    for (std::size_t light = 0; light < lights.size(); ++light) {
        const kernel::Triangle triangle = triangle_of(light);
        for (const kernel::float4 corner : {triangle.a, triangle.b, triangle.c})
            corners.push_back({{corner.x, corner.y, corner.z}, light});
    }
    std::ranges::sort(corners);
    for (std::size_t i = 1; i < corners.size(); ++i) {
        if (corners[i].first == corners[i - 1].first)
            groups[group_of(corners[i].second)] = group_of(corners[i - 1].second);
    }

    struct Shape {
        Vec3 area_vector;
        double area = 0, volume = 0;
    };
    std::map<std::size_t, Shape> shapes;
    for (std::size_t light = 0; light < lights.size(); ++light) {
        Shape& shape = shapes[group_of(light)];
        const Vec3 area = area_vector(triangle_of(light));

        shape.area_vector = shape.area_vector + area;
        shape.area += length(area);
        shape.volume += dot(area, lights[light].centre - lights[group_of(light)].centre);
    }
    for (std::size_t light = 0; light < lights.size(); ++light) {
        const Shape& shape = shapes[group_of(light)];
        const bool closed = length(shape.area_vector) < 1e-3 * shape.area &&
                            std::abs(shape.volume) > 1e-3 * std::pow(shape.area, 1.5);

        if (!lights[light].two_sided || !closed) continue;
        lights[light].two_sided = false;
        if (shape.volume < 0) lights[light].axis = lights[light].axis * -1;
    }
}

}  // namespace

void bound_emissive_triangles(const PackedScene& packed, const Tables& tables,
                              std::vector<LightBounds>& lights) {
    const auto triangles = records<kernel::Triangle>(tables.triangles);
    const auto emitters = records<kernel::uint>(tables.emitters);
    const std::size_t first = lights.size();
    for (std::size_t number = 0; number < packed.data.emitter_count; ++number) {
        const kernel::Triangle& triangle = triangles[emitters[number] - kernel::FIRST_TRIANGLE];
        const Vec3 area = area_vector(triangle);
        const double power = mean_emission(triangle, tables) * length(area) / 2;
        if (!(power > 0)) continue;
        const std::array corners{to_vec3(triangle.a), to_vec3(triangle.b), to_vec3(triangle.c)};
        const Vec3 centre = (corners[0] + corners[1] + corners[2]) * (1.0 / 3);
        double radius = 0;
        for (const Vec3 corner : corners) radius = std::max(radius, length(corner - centre));
        lights.push_back({static_cast<int>(emitters[number]), number, centre, radius, power, unit(area), 0,
                          (static_cast<int>(triangle.b.w) & kernel::SURFACE_SINGLE_SIDED) == 0});
    }
    face_closed_meshes_outwards(std::span(lights).subspan(first), triangles);
}

}  // namespace equilux
