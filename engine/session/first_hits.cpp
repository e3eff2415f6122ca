#include "engine/session/first_hits.hpp"

#include <algorithm>
#include <vector>

#include "engine/base/parallel.hpp"
#include "engine/native/host_tracer.hpp"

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

/// The commonest of `names`, as shares of `sample_count`.
PixelMattes::Ranks rank(std::vector<std::uint32_t>& names, std::uint32_t sample_count) {
    std::ranges::sort(names);
    std::vector<Coverage> all;
    for (const std::uint32_t name : names) {
        if (all.empty() || all.back().name != name) all.push_back({name});
        all.back().share += 1 / static_cast<float>(sample_count);
    }
    std::ranges::sort(
        all, [](Coverage a, Coverage b) { return a.share != b.share ? a.share > b.share : a.name < b.name; });
    PixelMattes::Ranks ranks{};
    std::copy_n(all.begin(), std::min(all.size(), ranks.size()), ranks.begin());
    return ranks;
}

}  // namespace

void visit_first_points(const Job& job, const std::atomic<bool>& abandoned,
                        const std::function<void(std::size_t pixel, Vec3 point)>& visit) {
    kernel::KernelData data = job.kernel_data();
    data.lens.x = 0;
    data.lens.z = 0;  // a moving camera stands where its matrices say
    for_each_pixel(job, 1, abandoned, [&](std::size_t index, PictureArea pixel) {
        const FirstHit hit = first_hit_on_host(job.scene, data, point_of(pixel, 0.5F, 0.5F), {});
        if (hit.id >= 0) visit(index, hit.point);
    });
}

void visit_first_surfaces(const Job& job, const SurfaceNames& names, const std::atomic<bool>& abandoned,
                          const std::function<void(std::size_t pixel, const PixelMattes&)>& visit) {
    // A few samples and the corners find any edge, and only a pixel with an edge takes them all.
    constexpr std::uint32_t few_samples = 4, all_samples = 64;
    const kernel::KernelData data = job.kernel_data();
    for_each_pixel(job, 2 * std::size_t{few_samples}, abandoned, [&](std::size_t index, PictureArea pixel) {
        std::vector<std::uint32_t> objects, materials;
        const auto add = [&](PictureArea area, std::uint32_t sample) {
            const FirstHit hit = first_hit_on_host(job.scene, data, area, sample);
            if (hit.id < 0) return;
            const auto [object, material] = names.of_hit(hit.id, hit.instance);
            objects.push_back(object);
            materials.push_back(material);
        };
        for (std::uint32_t i = 0; i < few_samples; ++i) {
            add(pixel, i);
            add(point_of(pixel, i % 2 == 0 ? 0 : 1, i < 2 ? 0 : 1), few_samples + i);
        }
        std::uint32_t count = 2 * few_samples;
        const auto is_even = [&](const std::vector<std::uint32_t>& found) {
            return found.empty() || std::ranges::count(found, found.front()) == count;
        };
        if (!is_even(objects) || !is_even(materials)) {
            objects.clear();
            materials.clear();
            for (count = 0; count < all_samples; ++count) add(pixel, count);
        }
        visit(index, {rank(objects, count), rank(materials, count)});
    });
}

}  // namespace equilux
