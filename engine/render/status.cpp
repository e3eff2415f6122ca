#include "engine/render/status.hpp"

#include <fmt/core.h>

namespace equilux {

std::vector<std::string> picture_warnings(const RenderStatus& status) {
    std::vector<std::string> warnings;
    if (status.capped_samples > 0) {
        warnings.push_back(
            fmt::format("{} samples were too bright to store, and were capped", status.capped_samples));
    }
    if (status.nan_samples > 0) {
        warnings.push_back(
            fmt::format("{} samples were not a number (NaN), and were left black", status.nan_samples));
    }
    if (status.overtime) {
        warnings.push_back(fmt::format(
            "the time limit was passed: it took {:.1f} s to give every pixel a sample", status.seconds));
    }
    if (!status.learning_failure.empty()) {
        warnings.push_back(fmt::format("learning stopped early, so the picture may be noisier: {}",
                                       status.learning_failure));
    }
    return warnings;
}

}  // namespace equilux
