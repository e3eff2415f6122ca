#include "engine/outputs/first_hits.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "engine/base/parallel.hpp"

namespace equilux {

namespace {

/// Calls `visit` for every pixel, on several threads, with its index and its area of the whole picture.
void for_each_pixel(const Job& job, std::size_t rays_each, const std::atomic<bool>& abandoned,
                    const auto& visit) {
    constexpr std::size_t rays_worth_a_thread = 8192;
    const float width = 1 / static_cast<float>(job.whole_size().width),
                height = 1 / static_cast<float>(job.whole_size().height);
    visit_in_parallel(
        job.size.height, job.size.pixels() * rays_each / rays_worth_a_thread, [&](std::size_t y) {
            for (int x = 0; x < job.size.width && !abandoned; ++x) {
                visit(y * job.size.width + x,
                      PictureArea{static_cast<float>(x + job.crop.left) * width,
                                  static_cast<float>(y + job.crop.bottom) * height, width, height});
            }
        });
}

PictureArea point_of(PictureArea pixel, float across, float up) {
    return {pixel.left + across * pixel.width, pixel.bottom + up * pixel.height, 0, 0};
}

/// Of the square that its filter mostly covers.
PictureArea corner_of(PictureArea pixel, const kernel::KernelData& data, std::uint32_t corner) {
    const float margin = data.filter_row < 0 ? 0 : 0.5F;
    return point_of(pixel, corner % 2 == 0 ? -margin : 1 + margin, corner < 2 ? -margin : 1 + margin);
}

// A few samples and the corners find any edge, and only a pixel with an edge takes them all.
constexpr std::uint32_t few_samples = 4, all_samples = 64;

/// How much of one pixel's rays each name stopped. Like RayHits, it allocates nothing.
class NameCounts {
public:
    void add(std::uint32_t name, float share) {
        auto* const found = std::ranges::find(counts_.data(), counts_.data() + size_, name, &Coverage::name);
        if (found == counts_.data() + counts_.size()) return;
        if (found == counts_.data() + size_) counts_[size_++] = {name};
        found->share += share;
    }

    /// Whether these are the counts of `first` over and over.
    bool repeats(const NameCounts& first, std::uint32_t times) const {
        return std::ranges::equal(std::span(counts_).first(size_),
                                  std::span(first.counts_).first(first.size_), [&](Coverage a, Coverage b) {
                                      return std::abs(a.share - b.share * static_cast<float>(times)) < 1e-3F;
                                  });
    }

    /// The commonest, as shares of `sample_count`.
    PixelMattes::Ranks ranks(std::uint32_t sample_count) const {
        PixelMattes::Ranks commonest{};
        std::ranges::partial_sort_copy(
            std::span(counts_).first(size_), commonest,
            [](Coverage a, Coverage b) { return a.share != b.share ? a.share > b.share : a.name < b.name; });
        for (Coverage& rank : commonest) rank.share /= static_cast<float>(sample_count);
        return commonest;
    }

private:
    std::array<Coverage, 2 * all_samples> counts_;
    std::size_t size_ = 0;
};

}  // namespace

void visit_first_points(const Job& job, const std::atomic<bool>& abandoned,
                        const std::function<void(std::size_t pixel, const SeenPoint&)>& visit) {
    kernel::KernelData data = job.kernel_data();
    data.lens_radius = 0;
    data.camera_step_count = 0;  // a moving camera stands where its matrices say
    for_each_pixel(job, 1, abandoned, [&](std::size_t index, PictureArea pixel) {
        const CameraRay ray = trace_camera_ray(job.scene, data, point_of(pixel, 0.5F, 0.5F), {});
        if (ray.direction == Vec3{}) return;
        SeenPoint seen{.direction = ray.direction};
        float passing = 1;
        for (const RayHit& hit : ray.hits.all()) {
            passing *= 1 - hit.opacity;
            // A little over a half, so that rounding does not decide for a surface that is just half clear.
            if (passing > 0.501F) continue;
            seen.hit = hit;
            seen.position = ray.origin + ray.direction * hit.distance;
            break;
        }
        visit(index, seen);
    });
}

float PixelRays::mean_over_surfaces(float background, const std::function<float(Vec3)>& value) const {
    const auto along = [&](PictureArea part, std::uint32_t sample) {
        const CameraRay ray = trace_camera_ray(job.scene, data, part, sample);
        float passing = 1, sum = 0;
        for (const RayHit& hit : ray.hits.all()) {
            sum += passing * hit.opacity * value(ray.origin + ray.direction * hit.distance);
            passing *= 1 - hit.opacity;
        }
        return sum + passing * background;
    };
    // Opposite corners have the same mean unless an edge lies between them.
    constexpr float unnoticed = 0.002F;
    std::array<float, few_samples> corners{};
    for (std::uint32_t i = 0; i < few_samples; ++i) corners[i] = along(corner_of(area, data, i), i);
    const float middle = along(point_of(area, 0.5F, 0.5F), few_samples);
    if (std::abs(corners[0] + corners[3] - 2 * middle) + std::abs(corners[1] + corners[2] - 2 * middle) <
        unnoticed)
        return middle;
    float sum = 0;
    for (std::uint32_t sample = 0; sample < all_samples; ++sample) sum += along(area, sample);
    return sum / all_samples;
}

float PixelRays::openness(float reach) const {
    const std::uint32_t salt =
        std::bit_cast<std::uint32_t>(area.left) * 0x9e3779b9U + std::bit_cast<std::uint32_t>(area.bottom);
    float sum = 0;
    for (std::uint32_t sample = 0; sample < all_samples; ++sample)
        sum += trace_occlusion(job.scene, data, area, sample, salt, reach);
    return sum / all_samples;
}

void visit_pixels(const Job& job, const std::atomic<bool>& abandoned,
                  const std::function<void(std::size_t pixel, const PixelRays&)>& visit) {
    const kernel::KernelData data = job.kernel_data();
    for_each_pixel(job, 2 * std::size_t{few_samples}, abandoned,
                   [&](std::size_t index, PictureArea pixel) { visit(index, {job, data, pixel}); });
}

void visit_first_surfaces(const Job& job, const SurfaceNames& names, const std::atomic<bool>& abandoned,
                          const std::function<void(std::size_t pixel, const PixelMattes&)>& visit) {
    const kernel::KernelData data = job.kernel_data();
    for_each_pixel(job, 2 * std::size_t{few_samples}, abandoned, [&](std::size_t index, PictureArea pixel) {
        NameCounts objects, materials;
        const auto add = [&](PictureArea area, std::uint32_t sample) {
            const CameraRay ray = trace_camera_ray(job.scene, data, area, sample);
            float passing = 1;
            for (const RayHit& hit : ray.hits.all()) {
                const auto [object, material] = names.of_hit(hit.id, hit.instance);
                objects.add(object, passing * hit.opacity);
                materials.add(material, passing * hit.opacity);
                passing *= 1 - hit.opacity;
            }
        };
        add(pixel, 0);
        const NameCounts first_objects = objects, first_materials = materials;
        for (std::uint32_t i = 0; i < few_samples; ++i) {
            if (i > 0) add(pixel, i);
            add(corner_of(pixel, data, i), few_samples + i);
        }
        std::uint32_t count = 2 * few_samples;
        if (!objects.repeats(first_objects, count) || !materials.repeats(first_materials, count)) {
            objects = materials = {};
            for (count = 0; count < all_samples; ++count) add(pixel, count);
        }
        visit(index, {objects.ranks(count), materials.ranks(count)});
    });
}

}  // namespace equilux
