#include "tests/light/studio.hpp"

#include <algorithm>
#include <cmath>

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
