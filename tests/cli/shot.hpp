#pragma once

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "tests/cli/workspace.hpp"
#include "tests/support/pictures.hpp"

namespace equilux::test {

/// In slide.gltf a glowing square of side 1 moves from x = -2 to x = 2 in a second, seen by a camera that
/// takes in 8 by 4 units. Its second animation moves the camera instead.
struct Shot : Workspace {
    Shot() { std::filesystem::copy_file(source_folder() / "tests/cli/slide.gltf", *this / "slide.gltf"); }

    Command shot(Words more) const {
        more.insert(more.begin(), {"slide.gltf", "--size", "32x16", "--spp", "16", "--devices", "native"});
        return command(more);
    }

    Outcome succeed(const Words& more) const {
        const Outcome outcome = run(shot(more));
        REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
        return outcome;
    }

    /// How far right of the picture's middle its light is, in the scene's units.
    double middle_of(const std::string& name) const {
        const Image image = read_pfm(*this / name);
        double sum = 0, moment = 0;
        for (std::size_t i = 0; i < image.values.size(); i += 3) {
            sum += image.values[i];
            moment += image.values[i] * (static_cast<double>(i / 3 % 32) + 0.5 - 16) / 4;
        }
        return moment / sum;
    }

    bool same(const std::string& one, const std::string& other) const {
        return read_file(*this / one) == read_file(*this / other);
    }
    nlohmann::json report() const { return nlohmann::json::parse(read_file(*this / "report.json")); }
};

}  // namespace equilux::test
