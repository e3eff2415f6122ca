#include "engine/io/first_release/first_release.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace equilux::first_release {

float obj_number(std::string_view word) {
    const double sign = word.starts_with('-') ? -1 : 1;
    const std::size_t mark = std::min(word.find_first_of("eE"), word.size());
    double sum = 0;
    int decimals = -1;
    for (const char letter : word.substr(0, mark)) {
        if (letter == '.') decimals = 0;
        if (letter < '0') continue;
        sum = decimals < 0 ? sum * 10 + (letter - '0') : sum + (letter - '0') * std::pow(10.0, -++decimals);
    }
    int exponent = 0;
    word.remove_prefix(std::min(word.find_first_not_of("eE+", mark), word.size()));
    std::from_chars(word.data(), word.data() + word.size(), exponent);
    return static_cast<float>(sign * std::ldexp(sum * std::pow(5.0, exponent), exponent));
}

bool needs_sky(const Scene& scene) {
    const Model& model = *scene.models.at(0).model;
    const auto is_painted = [](const MeshMaterial& material) {
        const Rgb glow = material.emission;
        return glow.is_black() || (material.emission_texture && std::max({glow.r, glow.g, glow.b}) <= 1);
    };
    return !has_light(scene) || (model.cameras.empty() && model.lights.empty() &&
                                 std::ranges::all_of(model.materials, is_painted));
}

}  // namespace equilux::first_release
