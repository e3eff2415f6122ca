#pragma once

#include <functional>
#include <ostream>

#include "tests/kernels/builds.hpp"

namespace equilux::test {

/// A measurement against a known answer, in the channel where they agree least. True if they agree.
struct Agreement {
    double found = 0, expected = 0;
    double margin = 0;  ///< Six standard errors, and a little for single precision.

    explicit operator bool() const;
    friend std::ostream& operator<<(std::ostream& stream, const Agreement& agreement) {
        return stream << agreement.found << " +- " << agreement.margin << ", expected " << agreement.expected;
    }
};

/// Measures, with the real kernel, the radiance that reaches the middle of the picture. The error comes from
/// the spread between seeds, so it holds for any sampler, and samples are added until the margin is under
/// half a percent: a right kernel fails about once in a million, and so rarely does one that is 1% off pass.
Agreement radiance_is(const Build& build, const Scene& scene, Vec3 expected);
Agreement radiance_is(const Build& build, const PackedScene& packed, Vec3 expected);

/// A picture of one tile: for each channel, the means of its pixels in rows from the bottom.
std::vector<std::vector<double>> render_tile(const Build& build, const PackedScene& packed,
                                             std::uint32_t spp);

/// `formula` of each channel.
inline Vec3 each_channel(Vec3 colour, const std::function<double(double)>& formula) {
    return {formula(colour.x), formula(colour.y), formula(colour.z)};
}

}  // namespace equilux::test
