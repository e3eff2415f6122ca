#include "app/blender/server/reports.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "engine/outputs/json.hpp"

namespace equilux::blender {

void send_progress(const Channel& channel, const Session& session, const RenderStatus& status,
                   bool denoising) {
    channel.send({{"kind", "progress"},
                  {"denoising", denoising},
                  {"device_warnings", session.device_warnings()},
                  {"samples_left", status.samples_left},
                  {"report", Json::parse(report_json({status}))}});
}

void send_picture(const Channel& channel, const Image& image, Json header) {
    constexpr int rgba = 4;
    const auto pixel_count = static_cast<std::size_t>(image.width) * image.height;
    std::vector<float> pixels(pixel_count * rgba, 1);
    for (std::size_t i = 0; i < pixel_count; ++i)
        std::copy_n(&image.values[i * image.channels], std::min(image.channels, rgba), &pixels[i * rgba]);
    std::vector<FloatArray> arrays{{"pixels", {image.height, image.width, rgba}, pixels}};
    header["kind"] = "picture";
    for (const auto& [name, pass] : image.passes) {
        const auto channels = static_cast<int>(pass.channel_names.size());
        arrays.push_back({name, {image.height, image.width, channels}, pass.values});
    }
    channel.send(std::move(header), arrays);
}

void require_devices(const RenderStatus& status) {
    if (status.state != RenderState::NoWorkers) return;
    std::string reasons;
    for (const WorkerStatus& worker : status.workers)
        reasons += fmt::format("; {} ({}): {}", worker.info.id, worker.info.name, worker.reason);
    throw std::runtime_error("no usable device is left" + reasons);
}

}  // namespace equilux::blender
