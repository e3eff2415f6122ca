#pragma once

// The engine's headers must come before the public one, after which names such as Scene are ambiguous
// outside equilux::v1.
#include <stdexcept>
#include <string_view>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/io/load.hpp"
#include "engine/io/text_lines.hpp"
#include "library/equilux.hpp"

namespace equilux::v1 {

struct Scene::Contents : LoadedScene {};

struct SceneAccess {
    static const equilux::Scene& engine_scene(const Scene& scene) { return scene.contents_->scene; }
};

/// Keeps the engine's InputError, which callers cannot name, inside the library.
template <typename Work>
auto with_public_errors(Work work) try {
    return work();
} catch (const InputError& error) {
    throw std::invalid_argument(error.what());
}

template <typename Real>
Real checked(Real value, Range range, std::string_view what) {
    if (contains(range, value)) return value;
    throw std::invalid_argument(
        fmt::format("found {} for {}, expected {} to {}", value, what, range.least, range.most));
}

}  // namespace equilux::v1
