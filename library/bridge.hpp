#pragma once

// The engine's headers must come before the public one, after which names such as Scene are ambiguous
// outside equilux::v1.
#include <initializer_list>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "engine/backends/opencl/compiler_process.hpp"
#include "engine/base/error.hpp"
#include "engine/film/image_file.hpp"
#include "engine/film/stamp.hpp"
#include "engine/io/load.hpp"
#include "engine/io/scn/scn_reader.hpp"
#include "engine/io/text_lines.hpp"
#include "engine/options/option_table.hpp"
#include "engine/options/scene_options.hpp"
#include "engine/outputs/json.hpp"
#include "engine/outputs/passes.hpp"
#include "engine/outputs/projection.hpp"
#include "engine/scene/calibration.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/hierarchy.hpp"
#include "engine/scene/material_parameters.hpp"
#include "engine/scene/names.hpp"
#include "engine/scene/playback.hpp"
#include "engine/scene/scene_store.hpp"
#include "engine/scene/shapes.hpp"
#include "engine/session/job.hpp"
#include "engine/session/session.hpp"
#include "library/archive.hpp"
#include "library/equilux.hpp"

namespace equilux::v1 {

struct Scene::Contents {
    explicit Contents(LoadedScene loaded = {})
        : scene(std::move(loaded.scene)),
          warnings(std::move(loaded.warnings)),
          defaults(std::move(loaded.defaults)),
          timeline(std::move(loaded.timeline)),
          with_motion(scene.motion ? std::optional(scene) : std::nullopt),
          store(std::exchange(scene.models, {})) {
        store.index_names();
    }

    /// Several threads may read a scene at once, and the store puts work off until it is read.
    auto read(const auto& reader) {
        const std::scoped_lock lock(*mutex);
        return reader(store);
    }
    std::vector<PlacedModel> models() {
        return read([](SceneStore& own) { return own.models(); });
    }
    /// Nodes or materials. Throws std::invalid_argument, listing the names, if there is none.
    [[gnu::visibility("hidden")]] std::vector<Item> find(Item::Kind kind, const std::string& name);
    [[gnu::visibility("hidden")]] std::vector<std::string> names(Item::Kind kind);

    equilux::Scene scene;  ///< Without its models.
    std::vector<std::string> warnings;
    Settings defaults;
    std::optional<Timeline> timeline;
    std::optional<equilux::Scene> with_motion;  ///< As it came, to tell what has been moved since.
    SceneStore store;
    std::shared_ptr<std::mutex> mutex = std::make_shared<std::mutex>();
};

struct SceneAccess {
    static equilux::Scene engine_scene(const Scene& scene) {
        equilux::Scene whole = scene.contents_->scene;
        whole.models = scene.contents_->models();
        if (const auto& unedited = scene.contents_->with_motion) drop_stale_motion(whole, *unedited);
        return whole;
    }
    static const std::optional<Timeline>& timeline(const Scene& scene) { return scene.contents_->timeline; }
};

/// Keeps the engine's InputError, which callers cannot name, inside the library.
template <typename Work>
auto with_public_errors(Work work) try {
    return work();
} catch (const InputError& error) {
    throw std::invalid_argument(error.what());
}

template <typename Real>
Real checked(Real value, Range range, std::string_view what) {
    if (contains(range, value)) return value;
    throw std::invalid_argument(
        fmt::format("found {} for {}, expected {} to {}", value, what, range.least, range.most));
}

inline Vec3 checked_point(const Point& point, std::string_view what) {
    for (const double coordinate : point) checked(coordinate, any_number, what);
    return {point[0], point[1], point[2]};
}

inline Rgb checked_colour(const Colour& colour, Range range, std::string_view what) {
    for (const float channel : colour) checked(channel, range, what);
    return {colour[0], colour[1], colour[2]};
}

inline TileGrid checked_size(int width, int height) {
    constexpr Range sides{1, image_side_limit};
    return {checked(width, sides, "the width"), checked(height, sides, "the height")};
}

inline Point to_point(Vec3 vector) {
    return {vector.x, vector.y, vector.z};
}

Transform checked_transform(const Matrix& matrix);

/// Throws std::invalid_argument, listing the first few of the names that there are.
[[noreturn]] void refuse_name(const std::string& name, std::string_view kind,
                              const std::vector<std::string>& names);

/// As the command line spells it, without the dashes in front.
std::string setting_name(const std::string& given);

/// Reads named settings into `settings`. One that is in none of the groups is refused with the advice.
void read_settings(const Settings& named, RenderSettings& settings, std::initializer_list<OptionGroup> groups,
                   std::string_view advice);

/// A model of one mesh, whose node stands at the first point. `point_counts` is for curves.
Model model_of(const Geometry& geometry, MeshMaterial material, MeshShape shape = MeshShape::Triangles,
               const std::vector<std::uint32_t>& point_counts = {});

/// Puts the model's nodes under a new one with that name, which is what the caller then moves.
void add_named(SceneStore& store, const std::string& name, Model model);

/// These two throw InputError. The graph is null if it is empty.
TextureImage checked_image(const TextureMap& map, MapChannels channels);
std::shared_ptr<const ShaderGraph> checked_graph(const Graph& graph);

void replace_environment(equilux::Scene& scene, Environment environment, double rotation, double strength);

/// Changes one of the model's materials. Throws InputError.
void apply_surface(const Surface& surface, Model& model, std::size_t material);

/// An image with no values gives a black picture of that size.
Picture picture_of(Image image, TileGrid size, const Display& display);

}  // namespace equilux::v1
