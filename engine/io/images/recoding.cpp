#include "engine/io/images/recoding.hpp"

#include <cmath>

#include "engine/io/obj/mtl_factors.hpp"

namespace equilux {

int RecodedImages::specular_image(int image, float factor) {
    return recoded(image, "specular", factor, [&](Texel& texel) {
        const auto brightest = static_cast<float>(std::max({texel[0], texel[1], texel[2]}));
        texel[3] = std::lrint(255 * specular_weight(factor * brightest / 255));
    });
}

}  // namespace equilux
