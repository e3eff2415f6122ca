#include <algorithm>

#include "engine/film/denoise.hpp"
#include "engine/film/image_file.hpp"
#include "engine/opencl/local_workers.hpp"
#include "engine/render/batch.hpp"
#include "engine/render/footprint.hpp"
#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

constexpr int rgba = 4;

TileGrid checked_size(int width, int height) {
    constexpr Range sides{1, image_side_limit};
    return {checked(width, sides, "the width"), checked(height, sides, "the height")};
}

Job job_for(const Scene& scene, const RenderOptions& options) {
    Job job{.size = checked_size(options.width, options.height), .seed = options.seed};
    if (options.spp != 0) job.spp = checked(options.spp, {1, spp_limit}, "the samples per pixel");
    if (options.seconds != 0) job.seconds = checked(options.seconds, {0.001, 1e9}, "the seconds");
    if (options.denoise && !missing_denoiser().empty()) throw InputError(std::string(missing_denoiser()));
    job.scene = pack_scene(SceneAccess::engine_scene(scene), {.layers = options.denoise});
    require_memory_for(job.size, job.scene.features.channels);
    return job;
}

Progress progress_of(const RenderStatus& status, const Job& job) {
    const auto samples = static_cast<double>(status.samples);
    const double of_samples = samples / std::max(1.0, samples + static_cast<double>(status.samples_left));
    const double done = std::min(1.0, std::max(of_samples, status.seconds / job.seconds));
    return {status.state == RenderState::Complete ? 1 : done, status.spp, status.seconds};
}

std::vector<std::string> warnings_of(const RenderStatus& status) {
    std::vector<std::string> warnings;
    for (const WorkerStatus& worker : status.workers) {
        if (worker.state == WorkerState::Failed || worker.state == WorkerState::Excluded)
            warnings.push_back(fmt::format("{} ({}): {}", worker.info.id, worker.info.name, worker.reason));
    }
    if (status.capped_samples > 0) {
        warnings.push_back(
            fmt::format("{} samples were too bright to store, and were capped", status.capped_samples));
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

Picture picture_of(const Film& film, const RenderStatus& status, bool denoised) {
    Picture picture{.width = film.grid().width,
                    .height = film.grid().height,
                    .spp = status.spp,
                    .complete = status.state == RenderState::Complete,
                    .warnings = warnings_of(status)};
    if (status.state == RenderState::NoWorkers && status.samples == 0) {
        std::string message = "no usable device is left";
        for (const std::string& warning : picture.warnings) message += "\n  " + warning;
        throw std::runtime_error(message);
    }
    Image image = film.snapshot();
    try {
        if (denoised) denoise(image);
    } catch (const std::runtime_error& error) {
        picture.warnings.push_back(fmt::format("{}; the picture is as it was rendered", error.what()));
    }
    image = without_passes(std::move(image));
    picture.pixels.assign(film.grid().pixels() * rgba, 1);
    copy_flipped(film.grid(), image.values.data(), image.channels, picture.pixels.data(), rgba);
    return picture;
}

}  // namespace

Picture render(const Scene& scene, const RenderOptions& options,
               const std::function<bool(const Progress&)>& on_progress) {
    return with_public_errors([&] {
        const Job job = job_for(scene, options);
        Render running(
            local_workers(options.devices.empty() ? DeviceChoice{} : DeviceChoice{options.devices}),
            {.timeline_length = 0});
        bool wanted = true;
        const auto report = [&](const RenderStatus& status) {
            wanted = wanted && (!on_progress || on_progress(progress_of(status, job)));
            return wanted;
        };
        run_batch(running, job, {.on_progress = report});
        running.stop();
        const RenderStatus outcome = running.status();
        report(outcome);
        return picture_of(*running.film(), outcome, options.denoise);
    });
}

void Picture::save(const std::filesystem::path& file, double exposure) const {
    const TileGrid size = checked_size(width, height);
    const Display display{checked(exposure, {-64, 64}, "the exposure")};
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
