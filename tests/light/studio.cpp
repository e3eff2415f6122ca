#include "tests/light/studio.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace equilux::test {

Studio::Studio() {
    std::filesystem::copy(source_folder() / "scenes/check", path());
}

Image Studio::picture(const std::string& lines, const Words& more) const {
    write_file(*this / "a.scn", lines);
    Words words{"a.scn", "--size", "24x24", "--spp", "256", "--devices", "native", "-q", "-o", "a.pfm"};
    words.insert(words.end(), more.begin(), more.end());
    const Outcome outcome = render(words);
    REQUIRE_MESSAGE(outcome.code == 0, outcome.err);
    CHECK(outcome.err == "");
    return read_pfm(*this / "a.pfm");
}

std::string Studio::graph(const std::string& nodes, const std::string& settings, const std::string& output) {
    const std::string name = fmt::format("graph{}.json", ++graph_count_);
    write_file(*this / name, fmt::format(R"({{{}"{}": "out", "nodes": {{{}}}}})", settings, output, nodes));
    return " graph " + name + "\n";
}

void check_colour(const Image& image, std::array<double, 3> expected, double part) {
    for (std::size_t channel = 0; channel < 3; ++channel) {
        double sum = 0;
        for (std::size_t index = channel; index < image.values.size(); index += 3) sum += image.values[index];
        CHECK(3 * sum / static_cast<double>(image.values.size()) == within(part, expected.at(channel)));
    }
}

double unevenness(const Image& image) {
    double sum = 0, squares = 0, count = 0;
    for (std::size_t index = 0; index < image.values.size(); index += 3, ++count) {
        sum += image.values[index];
        squares += image.values[index] * image.values[index];
    }
    return std::sqrt(std::max(0.0, squares * count / (sum * sum) - 1));
}

double worst_block(const Image& image, const Image& twin, int blocks) {
    const std::size_t width = twin.width, side = width / blocks;
    std::vector<double> gaps(std::size_t{3} * blocks * blocks), levels = gaps;
    for (std::size_t index = 0; index < twin.values.size(); ++index) {
        const std::size_t pixel = index / 3,
                          block = 3 * (pixel / width / side * blocks + pixel % width / side) + index % 3;
        gaps[block] += image.values.at(index) - twin.values[index];
        levels[block] += twin.values[index];
    }
    return std::max(std::ranges::max(gaps), -std::ranges::min(gaps)) / std::ranges::max(levels);
}

}  // namespace equilux::test
