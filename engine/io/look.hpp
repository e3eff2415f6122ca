#pragma once

#include "engine/film/display.hpp"

namespace equilux {

/// What a scene's file says about turning its radiance into a picture.
struct Look {
    double exposure = 0;  ///< In stops.
    bool auto_exposure = false;
    Tonemap tonemap = Tonemap::Standard;
    bool denoise = false;

    friend bool operator==(const Look&, const Look&) = default;
};

}  // namespace equilux
