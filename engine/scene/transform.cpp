#include "engine/scene/transform.hpp"

#include "engine/scene/scene.hpp"

namespace equilux {

Transform Transform::turn(Vec3 axis, double angle_in_degrees) {
    const double half = radians(angle_in_degrees) / 2;
    return compose({1, 1, 1}, axis * std::sin(half), std::cos(half), {});
}

Transform Transform::looking(Vec3 from, Vec3 forward, Vec3 up) {
    const Vec3 back = unit(forward) * -1;
    if (length(cross(up, back)) < 1e-9) up = cross(back, {1, 0, 0});
    const Vec3 right = unit(cross(up, back));
    return {right, cross(back, right), back, from};
}

Transform Transform::compose(Vec3 scale, Vec3 imaginary, double real, Vec3 position) {
    const double norm = dot(imaginary, imaginary) + real * real;
    const auto rotate = [&](Vec3 v) {
        return v + cross(imaginary, cross(imaginary, v) + v * real) * (2 / norm);
    };
    return {rotate({scale.x, 0, 0}), rotate({0, scale.y, 0}), rotate({0, 0, scale.z}), position};
}

Transform Transform::inverse() const {
    const double factor = 1 / determinant();
    const Vec3 row0 = cross(y, z) * factor;
    const Vec3 row1 = cross(z, x) * factor;
    const Vec3 row2 = cross(x, y) * factor;
    return {{row0.x, row1.x, row2.x},
            {row0.y, row1.y, row2.y},
            {row0.z, row1.z, row2.z},
            {-dot(row0, origin), -dot(row1, origin), -dot(row2, origin)}};
}

Vec3 Transform::normal(Vec3 n) const {
    return (cross(y, z) * n.x + cross(z, x) * n.y + cross(x, y) * n.z) * (determinant() < 0 ? -1 : 1);
}

bool Transform::is_invertible() const {
    return magnitude() <= largest_magnitude && inverse().magnitude() <= largest_magnitude;
}

Transform Transform::operator*(const Transform& inner) const {
    return {direction(inner.x), direction(inner.y), direction(inner.z), point(inner.origin)};
}

Transform Placement::transform() const {
    return Transform{.origin = position} * Transform::turn({0, 0, 1}, rotation.z) *
           Transform::turn({0, 1, 0}, rotation.y) * Transform::turn({1, 0, 0}, rotation.x) *
           Transform::compose(scale, {}, 1, {});
}

Matrix4 to_matrix(const Transform& transform) {
    const auto& [x, y, z, origin] = transform;
    return {{{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}, {0, 0, 0, 1}}};
}

Transform to_transform(const Matrix4& matrix) {
    const auto column = [&](int i) { return Vec3{matrix[0][i], matrix[1][i], matrix[2][i]}; };
    return {column(0), column(1), column(2), column(3)};
}

}  // namespace equilux
