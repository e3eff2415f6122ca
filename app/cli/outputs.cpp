#include "app/cli/outputs.hpp"

#include <fmt/core.h>

#include "app/cli/process.hpp"
#include "engine/film/denoise.hpp"

namespace equilux {

void require_sources_kept(const Options& options, const Scene& scene) {
    std::vector<std::filesystem::path> outputs = options.outputs;
    outputs.insert(outputs.end(), {options.report, options.trace, options.checkpoint});
    const auto keep = [&](const std::filesystem::path& source, std::string_view role) {
        for (const std::filesystem::path& output : outputs) {
            std::error_code absent;
            if (std::filesystem::equivalent(source, output, absent))
                throw InputError(fmt::format("{} is {}, and would be overwritten", output.string(), role));
        }
    };
    keep(options.scene, "the scene");
    for (const std::filesystem::path& source : source_files(scene)) keep(source, "part of the scene");
}

bool finish_image(const Options& options, Image& image) {
    bool finished = true;
    try {
        if (options.denoise) denoise(image);
    } catch (const std::exception& error) {
        note(fmt::format("equilux: {}; the picture is written as it was rendered", error.what()));
        finished = false;
    }
    if (!options.layers) image = without_passes(std::move(image));
    return finished;
}

}  // namespace equilux
