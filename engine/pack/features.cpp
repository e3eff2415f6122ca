#include "engine/pack/features.hpp"

#include <fmt/core.h>

namespace equilux {

std::string Features::definitions() const {
    const bool two_levels = instances || (leaf_spheres && triangles);
    std::string text = fmt::format(" -DSTACK_SIZE={}", kernel::STACK_LIMIT / (two_levels ? 1 : 2));
#define DEFINE(member, name, ...) text += fmt::format(" -D" #name "={:d}", member);
    KERNEL_FEATURES(DEFINE, DEFINE)
#undef DEFINE
    return text;
}

}  // namespace equilux
