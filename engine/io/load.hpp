#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/io/import.hpp"
#include "engine/io/look.hpp"
#include "engine/io/mesh/strands.hpp"
#include "engine/io/timeline.hpp"
#include "engine/scene/model_edits.hpp"

namespace equilux {

struct LoadedScene {
    Scene scene;
    std::vector<std::string> warnings;
    double camera_aspect = 0;  ///< Width over height, if the file's camera gives it.
    Look look;
    // These have an entry for each of the models that were read.
    std::vector<ModelEdits> edits;
    std::vector<bool> has_z_up;  ///< Its reader has turned the file's z to y.
    /// The options that a Blender file sets, by their names without the dashes, and as they are typed.
    std::map<std::string, std::string> defaults;
    std::optional<Timeline> timeline;

    /// Edits the scene, and each frame of its timeline as that is read.
    void change(const std::function<void(Scene&)>& edit);
};

enum class Axis { X, Y, Z };

/// The angles that bring a file's `up` axis to +y. Its reader may have brought z there already.
Vec3 turn_upright(Axis up, bool z_is_up);

struct LoadOptions {
    double aspect = 4.0 / 3;  ///< The picture's width over its height, for framing a model with no camera.
    std::string camera;       ///< A model's camera, by name or by number from 0. Empty for the first.
    std::optional<Environment> environment;  ///< Replaces the scene's own, except for its transparency.
    std::optional<Axis> up;  ///< Which of a model file's own axes points up, if not its format's usual one.
    std::string variant;     ///< Of a glTF's materials, by name or by number from 0.
    bool has_aspect = true;  ///< Otherwise a file that has a size of its own is framed for that.
    bool plays_frames = false;  ///< So a Blender that has been started is worth keeping.
};

/// Reads a model, and any other file as .scn. A model gets a camera and a sky if it needs them.
/// An empty path stands for the built-in scene. Throws InputError, naming the file, the place and the cause.
LoadedScene load_scene(const std::filesystem::path& path, const LoadOptions& options = {});

/// By name or by number; the first, if `wanted` is empty. Throws InputError, listing them.
const NamedCamera& choose_camera(const std::vector<NamedCamera>& cameras, const std::string& wanted,
                                 const Import& import);

/// Reads a model that is not empty: its surfaces, or the curves or points that `style` asks for. Throws
/// InputError.
std::shared_ptr<const Model> load_model(Import& import, const StrandStyle& style = {});

/// The Cornell box of scenes/cornell.scn, which is compiled into the program.
Scene builtin_scene();

}  // namespace equilux
