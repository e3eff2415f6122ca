#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "engine/options/settings.hpp"
#include "engine/outputs/listener.hpp"
#include "engine/render/render.hpp"

namespace equilux {

/// With "groups" and "aovs" replaced by all that the scene has. Throws InputError for a name that it lacks.
std::vector<std::string> passes_in_full(const Scene& scene, const std::vector<std::string>& passes);

/// A picture's light groups and AOVs. Each is the picture of a variant of the scene, and is rendered apart.
class NamedPasses {
public:
    NamedPasses() = default;
    /// `packed` is the packing of `scene`, from which the variants take what they can.
    NamedPasses(const Scene& scene, const PackedScene& packed, const RenderSettings& settings);

    /// `render` fills a job's film, and returns false if it was stopped.
    void render_with(const std::function<bool(const Job&, const std::shared_ptr<Film>&)>& render,
                     const Listener& listener);
    /// Returns false, having told the listener, if any is missing or could not be denoised.
    bool add_to(Image& image, const Listener& listener);

private:
    struct Variant {
        std::string pass;
        float sign = 1;
        RenderSettings settings;
        Job job;
    };

    std::vector<Variant> waiting_;
    std::map<std::string, ImagePass> passes_;
    bool is_faultless_ = true;
};

}  // namespace equilux
