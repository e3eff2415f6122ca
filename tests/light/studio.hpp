#pragma once

#include <doctest/doctest.h>

#include <array>

#include "tests/cli/workspace.hpp"
#include "tests/support/pictures.hpp"

namespace equilux::test {

/// A folder with the files of scenes/check, in which scenes are written and rendered.
struct Studio : Workspace {
    Studio();

    /// Writes a.scn, and renders it on the built-in device at 24x24 and 256 spp unless `more` says otherwise.
    Image picture(const std::string& lines, const Words& more = {}) const;
    double mean(const std::string& lines, const Words& more = {}) const {
        return mean_of(picture(lines, more));
    }

    /// Writes a graph whose `output` is the node "out", and returns the option that names it.
    std::string graph(const std::string& nodes, const std::string& settings = "",
                      const std::string& output = "surface");

private:
    int graph_count_ = 0;
};

/// The picture's mean must be within this part of a colour.
void check_colour(const Image& image, std::array<double, 3> expected, double part = 0.01);

/// The standard deviation of the pixels' red, over its mean.
double unevenness(const Image& image);
/// The greatest difference between blocks of two pictures, over the brightest block of the second.
double worst_block(const Image& image, const Image& twin, int blocks = 4);

inline std::string joined(std::initializer_list<std::string_view> parts) {
    std::string text;
    for (const std::string_view part : parts) text += part;
    return text;
}

inline doctest::Approx within(double part, double value) {
    return doctest::Approx(value).epsilon(part).scale(1e-3);
}

inline const std::string from_above = "camera 0 0.5 0  0 0 0\northographic 2\nnear 0\nmaxdepth 64\n",
                         in_the_dark = "environment colour 0 0 0\n",
                         grey_floor = "mesh quad.obj scale 8 colour 0.5 0.5 0.5 specular 0\n",
                         clear_glass = " colour 1 1 1 transmission 1 roughness 0",
                         bright_mirror = " colour 1 1 1 metallic 1 roughness 0";

/// A floor under 0.4 of flat water, seen from above it.
inline const std::string pond = "camera 0 3 0  0 0 0\northographic 2\nmaxdepth 64\n" + grey_floor +
                                "mesh box.obj scale 7 0.25 7 translate 0 0.15 0 index 1.33" + clear_glass +
                                "\n";
inline const std::string low_sun = "lamp sun intensity 3 direction 0.42262 -0.90631 0 angle ";

}  // namespace equilux::test
