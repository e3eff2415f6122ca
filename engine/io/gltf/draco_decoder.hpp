#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace equilux {

struct DracoAttribute {
    int id = 0;
    int components = 0;
    bool normalized = false;  ///< Integers stand for fractions.
};

/// The triangles' 32-bit indices, and then each attribute as floats. Throws std::runtime_error.
std::vector<std::string> decode_draco(std::string_view bytes, const std::vector<DracoAttribute>& attributes);

}  // namespace equilux
