#include "engine/film/denoise.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>

#include "engine/base/parallel.hpp"
#include "engine/film/oidn.hpp"
#include "engine/system/limits.hpp"

namespace equilux {

std::uint64_t least_denoising_bytes(std::uint64_t pixels) {
    constexpr std::uint64_t smallest_tiles = std::uint64_t{256} << 20;
    return pixels * 9 * sizeof(float) + std::min(smallest_tiles, pixels * 1024);  // three images, with alpha
}

namespace {

/// One of Open Image Denoise's devices.
class Denoiser {
public:
    explicit Denoiser(oidn::DeviceType type)
        : api_(*oidn::library()), on_cpu_(type == oidn::DeviceType::Cpu), device_(api_.open(type)) {
        if (on_cpu_) {
            // Pinning would move threads that the renderer has already placed.
            api_.set_device_bool.call(device_.get(), "setAffinity", false);
            if (const std::optional<int> quota = os::cpu_quota())
                api_.set_device_int.call(device_.get(), "numThreads", *quota);
        }
        api_.commit_device.call(device_.get());
        api_.check(device_.get());
    }

    /// Filters the image's colour, or else three channels of `other` values, guided by its albedo and normal.
    std::vector<float> filtered(Image& image, DenoiseQuality quality, std::span<float> other = {}) {
        const std::scoped_lock lock(mutex_);
        std::vector<float> result(image.values.size() / image.channels * 3);
        const oidn::Handle layers = buffer_of(image.values, true), output = buffer_of(result, false);
        const oidn::Handle input =
            other.empty() ? oidn::Handle(nullptr, api_.release_buffer.call) : buffer_of(other, true);
        const oidn::Handle filter(api_.new_filter.call(device_.get(), "RT"), api_.release_filter.call);
        const auto attach = [&](const char* name, const oidn::Handle& buffer, int first, int stride) {
            api_.set_filter_image.call(filter.get(), name, buffer.get(), oidn::Format::Float3, image.width,
                                       image.height, first * sizeof(float), stride * sizeof(float), 0);
        };
        attach("color", input ? input : layers, 0, input ? 3 : image.channels);
        if (image.has_passes()) {
            attach("albedo", layers, Image::albedo, image.channels);
            attach("normal", layers, Image::normal, image.channels);
        }
        attach("output", output, 0, 3);
        api_.set_filter_bool.call(filter.get(), "hdr", other.empty());
        api_.set_filter_int.call(filter.get(), "quality",
                                 quality == DenoiseQuality::Best ? oidn::high_quality : oidn::fast_quality);
        // By default it works in tiles of up to about 2 GiB, whatever is free.
        constexpr std::uint64_t ample_mebibytes = 4096;
        if (const std::uint64_t free = os::available_memory() >> 20; on_cpu_ && free < ample_mebibytes)
            api_.set_filter_int.call(filter.get(), "maxMemoryMB", static_cast<int>(free / 2));
        api_.commit_filter.call(filter.get());
        api_.execute_filter.call(filter.get());
        if (!on_cpu_) api_.read_buffer.call(output.get(), 0, std::span(result).size_bytes(), result.data());
        api_.check(device_.get());
        return result;
    }

private:
    /// On a CPU it is the same memory.
    oidn::Handle buffer_of(std::span<float> values, bool is_input) const {
        oidn::Handle buffer(
            on_cpu_ ? api_.new_shared_buffer.call(device_.get(), values.data(), values.size_bytes())
                    : api_.new_buffer.call(device_.get(), values.size_bytes(), oidn::Storage::Device),
            api_.release_buffer.call);
        api_.check(device_.get());
        if (is_input && !on_cpu_) api_.write_buffer.call(buffer.get(), 0, values.size_bytes(), values.data());
        return buffer;
    }

    const oidn::Library& api_;
    bool on_cpu_;
    oidn::Handle device_;
    std::mutex mutex_;
};

/// Opening a GPU takes far longer than denoising on it, so the first that works is kept. Null if none does.
Denoiser* gpu_denoiser() {
    static Denoiser* const kept = []() -> Denoiser* {
        using enum oidn::DeviceType;
        for (const oidn::DeviceType type : {Cuda, Hip, Sycl, Metal}) {
            try {
                auto denoiser = std::make_unique<Denoiser>(type);
                // The first picture also loads its kernels.
                constexpr int side = 16, channels = Image::normal + 3;
                Image trial{side, side, channels, std::vector<float>(std::size_t{side} * side * channels)};
                denoiser->filtered(trial, DenoiseQuality::Best);
                return denoiser.release();
            } catch (const std::runtime_error&) {
                continue;
            }
        }
        return nullptr;
    }();
    return kept;
}

bool has_partial_alpha(const Image& image) {
    if (image.channels <= Image::alpha) return false;
    for (std::size_t i = Image::alpha; i < image.values.size(); i += image.channels) {
        if (image.values[i] > 0 && image.values[i] < 0.999F) return true;
    }
    return false;
}

/// Whether the pixel's alpha differs from that of any pixel near it.
bool alpha_varies_around(const Image& image, int x, int y) {
    constexpr int reach = 2;
    const auto alpha = [&](int column, int row) {
        return image
            .values[(static_cast<std::size_t>(row) * image.width + column) * image.channels + Image::alpha];
    };
    for (int row = std::max(y - reach, 0); row <= std::min(y + reach, image.height - 1); ++row) {
        for (int column = std::max(x - reach, 0); column <= std::min(x + reach, image.width - 1); ++column) {
            if (alpha(column, row) != alpha(x, y)) return true;
        }
    }
    return false;
}

/// A caught shadow's noise is all in the alpha. What is wholly clear or solid stays exactly so.
void denoise_alpha(Denoiser& denoiser, Image& image, DenoiseQuality quality) {
    const std::size_t pixels = image.values.size() / image.channels;
    std::vector<float> grey(3 * pixels);
    for (std::size_t i = 0; i < grey.size(); ++i)
        grey[i] = std::clamp(image.values[i / 3 * image.channels + Image::alpha], 0.0F, 1.0F);
    const std::vector<float> clean = denoiser.filtered(image, quality, grey);
    for (std::size_t i = 0; i < pixels; ++i) {
        const float mean = (clean[3 * i] + clean[3 * i + 1] + clean[3 * i + 2]) / 3;
        const bool rounds_to_itself = std::abs(mean - grey[3 * i]) < 1.0F / 255;
        if (!rounds_to_itself &&
            alpha_varies_around(image, static_cast<int>(i % image.width), static_cast<int>(i / image.width)))
            grey[3 * i] = std::clamp(mean, 0.0F, 1.0F);
    }
    for (std::size_t i = 0; i < pixels; ++i) image.values[i * image.channels + Image::alpha] = grey[3 * i];
}

void denoise_with(Denoiser& denoiser, Image& image, DenoiseQuality quality) {
    const std::vector<float> colour = denoiser.filtered(image, quality);
    if (has_partial_alpha(image)) denoise_alpha(denoiser, image, quality);
    visit_in_parallel(image.height, image.threads_worth(), [&](std::size_t row) {
        for (std::size_t i = row * image.width; i < (row + 1) * image.width; ++i) {
            float* pixel = &image.values[i * image.channels];
            // The filter leaves a faint glow around objects, which would show once the picture is laid over
            // another.
            if (image.channels > Image::alpha && pixel[Image::alpha] == 0) continue;
            std::copy_n(&colour[3 * i], 3, pixel);
        }
    });
}

}  // namespace

std::string_view missing_denoiser() {
    return oidn::failure();
}

bool open_gpu_denoiser() {
    return missing_denoiser().empty() && gpu_denoiser() != nullptr;
}

void denoise(Image& image, DenoiseQuality quality, bool may_use_gpu) {
    if (!missing_denoiser().empty()) throw std::runtime_error(std::string(missing_denoiser()));
    if (may_use_gpu && open_gpu_denoiser()) {
        try {
            return denoise_with(*gpu_denoiser(), image, quality);
        } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the scene may have left it no
                                               // memory
        }
    }
    Denoiser cpu(oidn::DeviceType::Cpu);
    denoise_with(cpu, image, quality);
}

}  // namespace equilux
