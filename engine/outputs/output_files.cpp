#include "engine/outputs/output_files.hpp"

#include <algorithm>
#include <new>
#include <system_error>

#include <fmt/core.h>

#include "engine/film/denoise.hpp"
#include "engine/film/image_file.hpp"

namespace equilux {

namespace fs = std::filesystem;

std::vector<fs::path> files_to_write(const RenderSettings& settings) {
    std::vector<fs::path> files;
    const auto identity = [](const fs::path& path) {
        std::error_code unreachable;
        const fs::path resolved = fs::weakly_canonical(fs::absolute(path), unreachable);
        return unreachable ? path : resolved;
    };
    for (const fs::path& output : settings.outputs) {
        require_image_format(output, settings.picture_size().width, settings.picture_size().height);
        files.push_back(output);
    }
    for (const fs::path& file : {settings.report, settings.trace, settings.checkpoint}) {
        if (file.empty()) continue;
        if (std::ranges::count(files, identity(file), identity) > 0) {
            throw InputError(fmt::format("{} is named for two different outputs", file.string()));
        }
        files.push_back(file);
    }
    return files;
}

bool finish_image(const RenderSettings& settings, Image& image, const Listener& listener) {
    bool finished = true;
    try {
        if (settings.denoise) denoise(image);
    } catch (const std::exception& error) {
        listener.on_message(MessageKind::Failure,
                            fmt::format("{}; the picture is kept as it was rendered", error.what()));
        finished = false;
    }
    if (!settings.layers) image = without_passes(std::move(image));
    return finished;
}

bool write_outputs(const RenderSettings& settings, const Image& image, const Listener& listener) {
    bool written = true;
    for (const fs::path& output : settings.outputs)
        written &= attempt_writing([&] { write_image(output, image, settings.display); }, listener);
    return written;
}

bool attempt_writing(const std::function<void()>& write, const Listener& listener) {
    try {
        write();
        return true;
    } catch (const std::system_error& error) {
        listener.on_message(MessageKind::Failure, error.what());
    } catch (const std::bad_alloc&) {
        listener.on_message(MessageKind::Failure, "out of memory while writing a file");
    }
    return false;
}

}  // namespace equilux
