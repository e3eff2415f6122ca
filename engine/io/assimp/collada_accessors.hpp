#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace equilux {

/// Assimp checks an index against its accessor's count, but not that count against the array, and so reads
/// beyond it. This is the document with each count cut down to what its array holds, if any was too high.
std::optional<std::string> with_accessors_in_range(std::string_view collada);

}  // namespace equilux
