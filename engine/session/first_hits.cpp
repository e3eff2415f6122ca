#include "engine/session/first_hits.hpp"

#include <algorithm>
#include <span>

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

// A few samples and the corners find any edge, and only a pixel with an edge takes them all.
constexpr std::uint32_t few_samples = 4, all_samples = 64;

/// How often one pixel's rays met each name. It allocates nothing: under `ulimit -v` a thread may have no
/// heap of its own, and every allocation is then a system call.
class NameCounts {
public:
    void add(std::uint32_t name) {
        auto* const found = std::ranges::find(counts_.data(), counts_.data() + size_, name, &Coverage::name);
        if (found == counts_.data() + size_) counts_[size_++] = {name};
        ++found->share;
    }

    bool is_even(std::uint32_t sample_count) const {
        return size_ == 0 || counts_[0].share == static_cast<float>(sample_count);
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
    std::array<Coverage, all_samples> counts_;
    std::size_t size_ = 0;
};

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
    const kernel::KernelData data = job.kernel_data();
    for_each_pixel(job, 2 * std::size_t{few_samples}, abandoned, [&](std::size_t index, PictureArea pixel) {
        NameCounts objects, materials;
        const auto add = [&](PictureArea area, std::uint32_t sample) {
            const FirstHit hit = first_hit_on_host(job.scene, data, area, sample);
            if (hit.id < 0) return;
            const auto [object, material] = names.of_hit(hit.id, hit.instance);
            objects.add(object);
            materials.add(material);
        };
        for (std::uint32_t i = 0; i < few_samples; ++i) {
            add(pixel, i);
            add(point_of(pixel, i % 2 == 0 ? 0 : 1, i < 2 ? 0 : 1), few_samples + i);
        }
        std::uint32_t count = 2 * few_samples;
        if (!objects.is_even(count) || !materials.is_even(count)) {
            objects = materials = {};
            for (count = 0; count < all_samples; ++count) add(pixel, count);
        }
        visit(index, {objects.ranks(count), materials.ranks(count)});
    });
}

}  // namespace equilux
