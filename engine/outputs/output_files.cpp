#include "engine/outputs/output_files.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <new>
#include <system_error>
#include <vector>

#include <fmt/core.h>

#include "engine/film/denoise.hpp"
#include "engine/film/image_file.hpp"

namespace equilux {

namespace {

/// Enough of a large picture's pixels to judge it by.
Image thinned(const Image& image) {
    const int step = 1 + std::max(image.width, image.height) / 512;
    Image few{(image.width + step - 1) / step, (image.height + step - 1) / step,
              std::min(image.channels, Image::albedo)};
    for (std::size_t row = 0; row < static_cast<std::size_t>(image.height); row += step) {
        for (int column = 0; column < image.width; column += step) {
            const float* pixel = &image.values[(row * image.width + column) * image.channels];
            few.values.insert(few.values.end(), pixel, pixel + few.channels);
        }
    }
    return few;
}

/// Of the pixels that are not transparent.
struct Census {
    double all = 0, dark = 0, white = 0;
};

Census take_census(const Image& image, const Display& display) {
    const std::vector<std::uint8_t> bytes = to_display_with_alpha(image, display);
    Census census;
    for (std::size_t i = 0; i < bytes.size(); i += 4) {
        if (bytes[i + 3] == 0) continue;
        const std::uint8_t peak = std::max({bytes[i], bytes[i + 1], bytes[i + 2]});
        census.all += 1;
        census.dark += peak <= 12 ? 1 : 0;
        census.white += peak >= 250 ? 1 : 0;
    }
    return census;
}

}  // namespace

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
        if (settings.denoise) denoise(image, DenoiseQuality::Best, settings.devices.may_have_gpu());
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

std::optional<std::string> exposure_warning(const Image& image, const Display& display) {
    const Image few = thinned(image);
    const auto [all, dark, white] = take_census(few, display);
    if (all == 0)
        return "the picture is empty: the camera sees nothing; aim it with --camera, or --eye and --target";
    constexpr double nearly_all = 0.99;
    if (dark + white < nearly_all * all) return std::nullopt;

    const double metered = metered_exposure(few);
    const double stops_short = display.auto_exposure ? -display.exposure : metered - display.exposure;
    const std::string remedy = fmt::format("--exposure {} or --exposure auto", std::lround(metered));
    if (dark >= nearly_all * all) {
        if (metered != 0 && stops_short > 2) {
            return fmt::format(
                "the picture is almost black: its lights are too dim for this exposure; try {}, or "
                "add light with --environment sky",
                remedy);
        }
        return "the picture is almost black: little or no light reaches what the camera sees, which no "
               "--exposure "
               "will mend. It may face away, or be shut inside something; try --environment sky, or --eye "
               "and --target";
    }
    // A white background or a glowing sign is about 2.5 stops above middle grey, and is meant to be white.
    if (white < 0.1 * all || stops_short > -4) return std::nullopt;
    return fmt::format(
        "the picture is almost white: its lights are too bright for this exposure, as when a file gives "
        "them in lux or candela; try {}",
        remedy);
}

}  // namespace equilux
