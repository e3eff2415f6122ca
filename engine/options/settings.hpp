#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/backends/devices.hpp"
#include "engine/film/display.hpp"
#include "engine/film/image.hpp"
#include "engine/io/load.hpp"
#include "engine/pack/build_effort.hpp"

namespace equilux {

/// One ID=VALUE of a list. The name is empty for a bare value.
template <typename Value>
struct Assignment {
    std::string name;
    Value value{};
};

/// What changes a scene as it is read, or afterwards. See scene_options.hpp.
struct SceneOptions {
    std::string camera;
    std::optional<int> texture_limit;
    std::optional<Axis> up;
    std::string variant;
    std::optional<Vec3> eye;
    std::optional<Vec3> target;
    std::optional<double> field_of_view;
    std::optional<double> lens_radius;
    std::optional<double> focus_distance;

    std::string environment;  ///< As typed: "sky", a colour or a file. Empty for the scene's own.
    std::optional<double> environment_rotation;
    double environment_strength = 1;
    bool transparent = false;
    bool transparent_glass = false;
    bool ground = false;
    std::optional<double> medium;                       ///< The atmosphere's density.
    std::vector<Assignment<std::string>> light_groups;  ///< A group's name and one of its members.

    std::optional<double> clamp;
    bool regularise = false;
    std::optional<double> direct_clamp, filter_glossy;
    std::array<std::optional<int>, bounce_kinds.size()> bounces;
    std::optional<bool> no_reflective_caustics, no_refractive_caustics;

    std::optional<PixelFilter> filter;
    std::optional<double> filter_width, film_exposure;

    std::optional<Lighting> lighting;
    std::optional<int> max_depth;
};

/// A part of the picture, in pixels from its top left corner.
struct Region {
    int left = 0, top = 0;
    TileGrid size;
};

inline constexpr std::uint32_t default_spp = 256;
inline constexpr int frame_limit = 9'999'999;

/// Both ends included.
struct FrameRange {
    int first = 0, last = 0;
};

/// What makes frames of a scene. See frames.hpp.
struct SequenceOptions {
    std::optional<FrameRange> frames;
    double fps = 24;
    std::string animation;
    int turntable = 0;  ///< Frames to a turn.
    std::filesystem::path cameras;
    double shutter = 0;  ///< In frames.

    bool any() const { return frames || !animation.empty() || turntable > 0 || !cameras.empty(); }
};

/// Everything that any front end can ask of a render. Each field has a row in option_table.cpp.
enum class LightPaths { Auto, Always, Never };

struct RenderSettings {
    std::filesystem::path scene;  ///< The file that the scene is read from; empty for the built-in one.
    SceneOptions scene_options;

    TileGrid size{1024, 768};
    bool size_given = false;  ///< If not, the window's picture follows the window.
    bool width_only = false;  ///< The height is 3/4 of the width until fit_height() knows the camera.
    std::optional<std::uint32_t> spp;
    std::optional<double> seconds;
    std::optional<double> noise;
    bool even = false;  ///< A render with a time limit gives all pixels alike.
    std::uint64_t seed = 0;
    bool exact = false;
    std::optional<BuildEffort> bvh;
    Display display;
    bool no_learning = false;
    std::optional<LightPaths> light_paths;
    bool denoise = false;
    /// Whether options have set these, and so overrule the scene's file.
    bool exposure_given = false, tonemap_given = false, denoise_given = false;
    bool layers = false;
    std::vector<std::string> passes;
    Vec3 mist{5, 25, 2};  ///< Where that pass starts to rise, over what distance, and by what power.
    double ao_distance = 10;

    DeviceChoice devices;
    std::vector<Assignment<double>> shares;
    std::vector<Assignment<int>> work_groups;
    int gpu_work_group = 0;    ///< From SmallptGPU's forms: for whatever GPUs there are.
    bool expects_gpu = false;  ///< Likewise: their GPU argument is 1.
    std::vector<Assignment<int>> compute_units;

    SequenceOptions sequence;
    std::optional<Region> region;
    std::vector<std::filesystem::path> outputs;
    std::filesystem::path report;
    std::filesystem::path trace;
    std::filesystem::path checkpoint;
    std::optional<double> checkpoint_seconds;
    bool resume = false;

    // These are not options.
    CaughtShadows caught_shadows = CaughtShadows::Coloured;
    SceneSources sources;  ///< For a checkpoint, from a front end that renders the scene just as it was read.
    std::shared_ptr<const Scene> next_scene;      ///< What the flow leads to. Without one, nothing moves.
    std::shared_ptr<const Scene> previous_scene;  ///< Likewise for the backflow.

    std::optional<std::uint64_t> frame_stamp;  ///< For the files of a finished frame.
    bool caller_copies_passes = false;         ///< So their memory is needed twice.
    std::set<std::string> given;       ///< The options that have been set, by their names without the dashes.
    std::optional<Timeline> timeline;  ///< Of the scene's file, if another program plays it.

    /// The most samples that a pixel is to get.
    std::uint32_t spp_goal() const { return spp.value_or(seconds || noise ? spp_limit : default_spp); }
    TileGrid picture_size() const { return region ? region->size : size; }
    double aspect() const { return static_cast<double>(size.width) / size.height; }
};

}  // namespace equilux
