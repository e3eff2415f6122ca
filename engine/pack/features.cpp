#include "engine/pack/features.hpp"

#include <fmt/core.h>

namespace equilux {

std::string Features::definitions() const {
    std::string text = fmt::format(" -DSTACK_SIZE={}", kernel::STACK_LIMIT / (instances ? 1 : 2));
#define DEFINE(member, name, ...) text += fmt::format(" -D" #name "={:d}", member);
    KERNEL_FEATURES(DEFINE, DEFINE)
#undef DEFINE
    return text;
}

}  // namespace equilux
