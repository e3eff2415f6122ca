#include <algorithm>

#include "engine/film/image_file.hpp"
#include "engine/session/job.hpp"
#include "engine/session/session.hpp"
#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

constexpr int rgba = 4;

TileGrid checked_size(int width, int height) {
    constexpr Range sides{1, image_side_limit};
    return {checked(width, sides, "the width"), checked(height, sides, "the height")};
}

RenderSettings settings_for(const RenderOptions& options) {
    RenderSettings settings{.size = checked_size(options.width, options.height),
                            .spp = spp_limit,
                            .seed = options.seed,
                            .exact = options.exact,
                            .denoise = options.denoise};
    if (options.spp != 0) settings.spp = checked(options.spp, {1, spp_limit}, "the samples per pixel");
    if (options.seconds != 0) settings.seconds = checked(options.seconds, {0.001, 1e9}, "the seconds");
    if (!options.devices.empty()) settings.devices.names = options.devices;
    return settings;
}

Progress progress_of(const RenderStatus& status, const RenderSettings& settings) {
    const auto samples = static_cast<double>(status.samples);
    const double of_samples = samples / std::max(1.0, samples + static_cast<double>(status.samples_left));
    const double done =
        std::min(1.0, std::max(of_samples, status.seconds / settings.seconds.value_or(Job{}.seconds)));
    return {status.state == RenderState::Complete ? 1 : done, status.spp, status.seconds};
}

std::vector<std::string> warnings_of(const RenderStatus& status) {
    std::vector<std::string> warnings;
    for (const WorkerStatus& worker : status.workers) {
        if (worker.state == WorkerState::Failed || worker.state == WorkerState::Excluded)
            warnings.push_back(fmt::format("{} ({}): {}", worker.info.id, worker.info.name, worker.reason));
    }
    return warnings;
}

/// Copies as many channels as both sides have. The engine's rows run upwards, and a Picture's downwards.
void copy_flipped(TileGrid size, const float* from, int from_channels, float* to, int to_channels) {
    for (std::ptrdiff_t y = size.height - 1; y >= 0; --y) {
        const float* pixel = from + y * size.width * from_channels;
        for (int x = 0; x < size.width; ++x, pixel += from_channels, to += to_channels)
            std::copy_n(pixel, std::min(from_channels, to_channels), to);
    }
}

Picture picture_of(const equilux::Picture& rendered) {
    const RenderStatus& status = rendered.report.status;
    Picture picture{.width = status.size.width,
                    .height = status.size.height,
                    .spp = status.spp,
                    .complete = rendered.complete(),
                    .warnings = warnings_of(status)};
    if (status.state == RenderState::NoWorkers && status.samples == 0) {
        std::string message = "no usable device is left";
        for (const std::string& warning : picture.warnings) message += "\n  " + warning;
        throw std::runtime_error(message);
    }
    Image image = without_passes(rendered.image);
    image.values.resize(status.size.pixels() * image.channels);
    picture.pixels.assign(status.size.pixels() * rgba, 1);
    copy_flipped(status.size, image.values.data(), image.channels, picture.pixels.data(), rgba);
    return picture;
}

}  // namespace

Picture render(const Scene& scene, const RenderOptions& options,
               const std::function<bool(const Progress&)>& on_progress) {
    return with_public_errors([&] {
        const RenderSettings settings = settings_for(options);
        bool wanted = true;
        const auto report = [&](const RenderStatus& status) {
            wanted = wanted && (!on_progress || on_progress(progress_of(status, settings)));
            return wanted;
        };
        std::vector<std::string> warnings;
        const auto collect = [&](MessageKind, const std::string& text) { warnings.push_back(text); };
        const equilux::Picture rendered =
            equilux::Session().render(SceneAccess::engine_scene(scene), settings, {report, collect});
        report(rendered.report.status);
        Picture picture = picture_of(rendered);
        picture.gamma_2_2 = encoding_for(SceneAccess::engine_scene(scene)) == Encoding::Gamma22;
        picture.warnings.insert(picture.warnings.end(), warnings.begin(), warnings.end());
        return picture;
    });
}

void Picture::save(const std::filesystem::path& file, double exposure) const {
    const TileGrid size = checked_size(width, height);
    const Display display{.exposure = checked(exposure, {-64, 64}, "the exposure"),
                          .encoding = gamma_2_2 ? Encoding::Gamma22 : Encoding::Srgb};
    if (pixels.size() != size.pixels() * rgba) {
        throw std::invalid_argument(fmt::format("found {} values, expected {} for each of {}x{} pixels",
                                                pixels.size(), rgba, width, height));
    }
    Image image{width, height};
    for (std::size_t i = Image::alpha; i < pixels.size(); i += rgba) {
        if (pixels[i] != 1) image.channels = rgba;
    }
    image.values.resize(size.pixels() * image.channels);
    copy_flipped(size, pixels.data(), rgba, image.values.data(), image.channels);
    with_public_errors([&] { write_image(file, image, display); });
}

const char* version() {
    return EQUILUX_VERSION;
}

}  // namespace equilux::v1
