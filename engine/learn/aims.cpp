#include "engine/learn/aims.hpp"

#include <algorithm>
#include <optional>
#include <queue>

#include "engine/host_kernels/host_tracer.hpp"
#include "engine/pack/casters.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

constexpr float narrowest_patch = 0x1p-16F;
constexpr std::uint32_t light_samples = kernel::AIM_LIMIT;  // for all the aims together

class Survey {
public:
    Survey(const PackedScene& scene, const kernel::ViewCone& view)
        : scene_(scene),
          view_(view),
          casters_(records<kernel::Caster>(scene.tables->casters)),
          totals_(records<kernel::uint>(scene.tables->caster_totals)),
          shape_totals_(records<kernel::uint>(scene.tables->shape_totals)) {}

    std::vector<SurveyedAim> run(std::size_t most_aims) {
        add(of_casters(0, scene_.caster_count));
        while (parts_.size() < most_aims && !largest_.empty()) {
            const std::size_t index = largest_.top().second;
            largest_.pop();
            const auto halves = halves_of(parts_[index]);
            if (!halves) continue;
            parts_[index] = look_at(halves->first);
            largest_.emplace(parts_[index].weight, index);
            add(halves->second);
        }
        for (std::uint32_t draw = 0; draw < light_samples; ++draw) {
            Part& part = parts_[draw % parts_.size()];
            const PhotonStart start =
                photon_start(scene_, view_, part.aim, {0.5F, 0.5F, 0.5F}, (draw + 1) * 0x9e3779b9U);
            if (!std::isfinite(start.irradiance)) continue;
            part.irradiance += (start.irradiance - part.irradiance) / ++part.light_samples;
            part.brightest = std::max(part.brightest, start.radiance);
        }
        return {parts_.begin(), parts_.end()};
    }

private:
    struct Part : SurveyedAim {
        double weight = 0;     // its size, but less for faint casters
        bool is_wide = false;  // its patch is longer along the first coordinate
        int light_samples = 0;
    };

    kernel::Aim of_casters(kernel::uint first, kernel::uint count) const {
        return {first, count, 0, casters_[first].shape_count, {0, 0, 1, 1}};
    }

    void add(const kernel::Aim& aim) {
        parts_.push_back(look_at(aim));
        largest_.emplace(parts_.back().weight, parts_.size() - 1);
    }

    Part look_at(const kernel::Aim& aim) const {
        constexpr std::array<Float3, 4> places{
            {{0.25F, 0.25F, 0.125F}, {0.75F, 0.25F, 0.625F}, {0.25F, 0.75F, 0.875F}, {0.75F, 0.75F, 0.375F}}};
        Part part{{aim}};
        std::array<Vec3, places.size()> points;
        for (std::size_t index = 0; index < places.size(); ++index) {
            const PhotonStart start = photon_start(scene_, view_, aim, places[index]);
            const double size = start.area / (start.whole_size * start.whole_size * places.size());
            if (!std::isfinite(size)) continue;
            const double weight = size * (start.is_strong ? 1 : faint_caster_weight);
            part.size += size;
            part.weight += weight;
            part.importance += weight * start.seen_size / start.whole_size;
            points[index] = start.position;
        }
        part.is_wide = length(points[1] - points[0]) + length(points[3] - points[2]) >
                       length(points[2] - points[0]) + length(points[3] - points[1]);
        return part;
    }

    /// Where a run of running totals is cut into two that weigh about the same, if both can weigh anything.
    static std::optional<kernel::uint> middle_of(std::span<const kernel::uint> totals) {
        auto cut = std::ranges::upper_bound(totals, totals.front() + (totals.back() - totals.front()) / 2);
        if (*cut == totals.back()) --cut;
        if (*cut == totals.front()) return std::nullopt;
        return static_cast<kernel::uint>(cut - totals.begin());
    }

    std::optional<std::pair<kernel::Aim, kernel::Aim>> halves_of(const Part& part) const {
        kernel::Aim first = part.aim, second = first;
        if (first.caster_count > 1) {
            const kernel::uint count =
                middle_of(totals_.subspan(first.first_caster, first.caster_count + 1)).value_or(1);
            return std::pair(of_casters(first.first_caster, count),
                             of_casters(first.first_caster + count, first.caster_count - count));
        }
        const std::size_t first_total = casters_[first.first_caster].first_total + first.first_shape;
        if (const auto count = first.shape_count > 1
                                   ? middle_of(shape_totals_.subspan(first_total, first.shape_count + 1))
                                   : std::nullopt) {
            first.shape_count = *count;
            second.first_shape += *count;
            second.shape_count -= *count;
        } else if (part.is_wide) {
            second.patch.z = first.patch.z /= 2;
            second.patch.x += first.patch.z;
        } else {
            second.patch.w = first.patch.w /= 2;
            second.patch.y += first.patch.w;
        }
        if (std::min(first.patch.z, first.patch.w) < narrowest_patch) return std::nullopt;
        return std::pair(first, second);
    }

    const PackedScene& scene_;
    kernel::ViewCone view_;
    std::span<const kernel::Caster> casters_;
    std::span<const kernel::uint> totals_, shape_totals_;
    std::vector<Part> parts_;
    std::priority_queue<std::pair<double, std::size_t>> largest_;
};

}  // namespace

kernel::ViewCone view_cone(const kernel::KernelData& data) {
    constexpr double widest_slope = 1.5;
    const Vec3 across = to_vec3(data.across), up = to_vec3(data.up), forward = to_vec3(data.forward);
    const Vec3 middle = to_vec3(data.corner) + (across + up) * 0.5;
    const double height = data.forward.w, slope = height > 0 ? 0 : std::min(length(up), widest_slope);
    const double reach = length(across + up) / (2 * (height > 0 ? 1 : slope));
    return {.origin = to_float4(to_vec3(data.eye) + (middle - forward) * height),
            .axis = to_float4(height > 0 ? forward : unit(middle)),
            .height = static_cast<float>(height),
            .slope = static_cast<float>(slope),
            .reach = static_cast<float>(reach),
            .steepness = static_cast<float>(slope + int{kernel::OUT_OF_VIEW_GROWTH} * (1.5 + reach * slope))};
}

std::vector<SurveyedAim> survey_casters(const PackedScene& scene, const kernel::ViewCone& view,
                                        std::size_t most_aims) {
    return Survey(scene, view).run(most_aims);
}

}  // namespace equilux
