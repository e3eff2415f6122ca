#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/scene/transform.hpp"

namespace equilux {

/// FBX and COLLADA place a node by a series of these, and may animate any of their numbers.
enum class TransformStep {
    Translate,
    Rotate,  ///< An axis, and an angle in degrees.
    Quaternion,
    Scale,
    Unscale,  ///< Divides by each factor that is not zero.
    Matrix,   ///< Four rows of four.
    LookAt,   ///< An eye, a target and an up direction.
};

constexpr std::size_t number_count(TransformStep step) {
    using enum TransformStep;
    return step == Matrix ? 16 : step == LookAt ? 9 : step == Rotate || step == Quaternion ? 4 : 3;
}

/// The product of the steps, the last of which applies first. Each takes its numbers in turn.
Transform product_of(std::span<const TransformStep> steps, std::span<const double> numbers);

void append_matrix(const Transform& transform, std::vector<TransformStep>& steps,
                   std::vector<double>& numbers);

}  // namespace equilux
