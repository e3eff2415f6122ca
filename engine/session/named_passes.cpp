#include "engine/session/named_passes.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/options/pass_kinds.hpp"
#include "engine/outputs/output_files.hpp"
#include "engine/outputs/scene_variants.hpp"
#include "engine/session/job.hpp"

namespace equilux {

namespace {

constexpr std::uint32_t aov_samples = 64;       // an AOV has no noise but that of edges and of the lens
constexpr std::size_t longest_pass_name = 250;  // in an EXR, with its channel's letter

RenderSettings for_group(RenderSettings settings) {
    settings.passes.clear();
    settings.layers = false;
    return settings;
}

RenderSettings for_aov(RenderSettings settings) {
    settings.spp = std::min(settings.spp_goal(), aov_samples);
    settings.seconds = settings.noise = std::nullopt;
    settings.denoise = false;
    settings.no_learning = true;
    settings.light_paths = LightPaths::Never;
    return for_group(std::move(settings));
}

/// The two signs of an AOV have the same alpha.
void add_variant(const Image& image, float sign, ImagePass& pass) {
    const std::size_t channels = pass.channel_names.size(), pixels = image.values.size() / image.channels;
    pass.values.resize(pixels * channels);
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        const float* from = &image.values[pixel * image.channels];
        float* to = &pass.values[pixel * channels];
        for (int channel = 0; channel < Image::alpha; ++channel) to[channel] += sign * from[channel];
        if (channels > Image::alpha)
            to[Image::alpha] = image.channels > Image::alpha ? from[Image::alpha] : 1;
    }
}

}  // namespace

std::vector<std::string> passes_in_full(const Scene& scene, const std::vector<std::string>& passes) {
    std::vector<std::string> full;
    for (const std::string& pass : passes) {
        if (!pass_kind(pass).is_rendered_apart) {
            full.push_back(pass);
            continue;
        }
        const bool is_group = pass.starts_with("group");
        std::vector<std::string> known;
        if (is_group) {
            for (const auto& group : scene.light_groups)
                known.push_back(std::string(group_prefix) + group.first);
        } else {
            for (const std::string& aov : aov_names(scene)) known.push_back(std::string(aov_prefix) + aov);
        }
        if (pass.find('_') == std::string::npos) {
            full.insert(full.end(), known.begin(), known.end());
        } else if (std::ranges::count(known, pass) > 0) {
            full.push_back(pass);
        } else {
            throw InputError(fmt::format("--passes: there is no '{}'; the scene has {}", pass,
                                         !known.empty() ? fmt::to_string(fmt::join(known, ", "))
                                         : is_group     ? "no light groups, which --light-group makes"
                                                        : "no graph with AOVs"));
        }
    }
    for (const std::string& pass : full) {
        if (pass.size() > longest_pass_name)
            throw InputError(fmt::format("--passes: the name '{:.40}...' is over the limit of {} bytes", pass,
                                         longest_pass_name));
    }
    return full;
}

NamedPasses::NamedPasses(const Scene& scene, const PackedScene& packed, const RenderSettings& settings) {
    const auto add = [&](const std::string& pass, float sign, const Scene& variant,
                         const RenderSettings& own) {
        waiting_.push_back(
            {pass, sign, own, job_for(pack_for(variant, own, &packed), own, /*is_final=*/true)});
    };
    for (const std::string& pass : std::set(settings.passes.begin(), settings.passes.end())) {
        if (pass.starts_with(group_prefix)) {
            add(pass, 1, lit_only_by(scene.light_groups.at(pass.substr(group_prefix.size())), scene),
                for_group(settings));
        } else if (pass.starts_with(aov_prefix)) {
            for (const float sign : {1.0F, -1.0F})
                add(pass, sign, glowing_with_aov(pass.substr(aov_prefix.size()), sign, scene),
                    for_aov(settings));
        }
    }
}

void NamedPasses::render_with(const std::function<bool(const Job&, const std::shared_ptr<Film>&)>& render,
                              const Listener& listener) {
    for (; !waiting_.empty(); waiting_.pop_back()) {
        const Variant& variant = waiting_.back();
        const std::shared_ptr<Film> film = make_film(variant.job);
        if (!render(variant.job, film)) return;
        Image image = film->snapshot();
        restyle_caught_shadows(image, variant.settings.caught_shadows);
        is_faultless_ &= finish_image(variant.settings, image, listener);
        ImagePass& pass = passes_[variant.pass];
        pass.channel_names = channels_of_pass(variant.pass);
        add_variant(image, variant.sign, pass);
    }
}

bool NamedPasses::add_to(Image& image, const Listener& listener) {
    std::set<std::string> missing;
    for (const Variant& variant : waiting_) {
        missing.insert(variant.pass);
        passes_.erase(variant.pass);
    }
    image.passes.merge(passes_);
    if (missing.empty()) return is_faultless_;
    listener.on_message(MessageKind::Failure,
                        fmt::format("the render ended before these passes: {}", fmt::join(missing, ", ")));
    return false;
}

}  // namespace equilux
