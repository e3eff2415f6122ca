#include "engine/scene/transform_steps.hpp"

namespace equilux {

namespace {

Transform transform_of_step(TransformStep step, std::span<const double> n) {
    const Vec3 first{n[0], n[1], n[2]};
    const auto reciprocal = [](double factor) { return factor == 0 ? 1 : 1 / factor; };
    switch (step) {
        case TransformStep::Translate:
            return {.origin = first};
        case TransformStep::Rotate:
            return first == Vec3{} ? Transform{} : Transform::turn(unit(first), n[3]);
        case TransformStep::Quaternion:
            return Transform::compose({1, 1, 1}, first, n[3], {});
        case TransformStep::Scale:
            return {{n[0], 0, 0}, {0, n[1], 0}, {0, 0, n[2]}, {}};
        case TransformStep::Unscale:
            return {{reciprocal(n[0]), 0, 0}, {0, reciprocal(n[1]), 0}, {0, 0, reciprocal(n[2])}, {}};
        case TransformStep::Matrix:
            return {{n[0], n[4], n[8]}, {n[1], n[5], n[9]}, {n[2], n[6], n[10]}, {n[3], n[7], n[11]}};
        case TransformStep::LookAt:
            break;
    }
    const Vec3 forward = Vec3{n[3], n[4], n[5]} - first;
    return forward == Vec3{} ? Transform{.origin = first}
                             : Transform::looking(first, forward, {n[6], n[7], n[8]});
}

}  // namespace

Transform product_of(std::span<const TransformStep> steps, std::span<const double> numbers) {
    Transform product;
    for (const TransformStep step : steps) {
        product = product * transform_of_step(step, numbers);
        numbers = numbers.subspan(number_count(step));
    }
    return product;
}

void append_matrix(const Transform& transform, std::vector<TransformStep>& steps,
                   std::vector<double>& numbers) {
    const auto& [x, y, z, origin] = transform;
    steps.push_back(TransformStep::Matrix);
    for (double Vec3::* row : {&Vec3::x, &Vec3::y, &Vec3::z})
        numbers.insert(numbers.end(), {x.*row, y.*row, z.*row, origin.*row});
    numbers.insert(numbers.end(), {0, 0, 0, 1});
}

}  // namespace equilux
