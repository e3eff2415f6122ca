#pragma once

#include <optional>
#include <string>

#include "engine/scene/scene.hpp"

namespace equilux {

/// If the scene has a lamp with no size and curved, solid glass: that the glass does not focus its light.
std::optional<std::string> lamp_warning(const Scene& scene);

}  // namespace equilux
