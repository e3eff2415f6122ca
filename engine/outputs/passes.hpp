#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/film/film.hpp"
#include "engine/options/pass_kinds.hpp"
#include "engine/outputs/optical_flow.hpp"
#include "engine/pack/surface_names.hpp"
#include "engine/render/worker.hpp"

namespace equilux {

/// What the traced passes need besides the packed scene. Each pointer is null unless a pass needs it.
struct PassSources {
    CameraMatrices camera;
    std::shared_ptr<const SurfaceNames> names;
    std::shared_ptr<const OpticalFlow> flow, backflow;
    bool is_panorama = false;
    Vec3 mist;
    double ao_distance = 0;
};

/// `packed` must be the packing of `scene`.
PassSources pass_sources(const Scene& scene, const PackedScene& packed, const RenderSettings& settings);

/// Makes one picture's passes. Those that the host traces may be begun at once, on other threads, and their
/// memory is taken before the constructor returns.
class Passes {
public:
    Passes(const RenderSettings& settings, const Job& job, PassSources sources);
    Passes(const Passes&) = delete;
    Passes& operator=(const Passes&) = delete;
    ~Passes() { abandoned_ = true; }

    /// Fills in image.passes, once. The image is the film's snapshot, and is not yet denoised.
    void add_to(Image& image, const Film& film);

private:
    std::set<std::string> names_;
    std::atomic<bool> abandoned_ = false;
    // Last, since its destructor waits for the threads that use the others.
    std::future<std::map<std::string, ImagePass>> traced_;
};

}  // namespace equilux
