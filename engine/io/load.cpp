#include "engine/io/load.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <string_view>
#include <system_error>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/base/text.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/scn/scn_reader.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux {

namespace embedded {
extern const std::string_view cornell_scn;
}

namespace {

using ModelReader = Model (*)(Import&);

ModelReader model_reader(const std::filesystem::path& path) {
    const std::string extension = ending_of(path);
    if (extension == ".gltf" || extension == ".glb") return read_gltf;
    return extension == ".obj" ? read_obj : nullptr;
}

Camera choose_camera(const std::vector<NamedCamera>& cameras, const std::string& wanted,
                     const Import& import) {
    for (const NamedCamera& candidate : cameras) {
        if (wanted.empty() || candidate.name == wanted) return candidate.camera;
    }
    std::string choices;
    for (std::size_t i = 0; i < cameras.size(); ++i) {
        if (std::to_string(i) == wanted) return cameras[i].camera;
        choices += fmt::format("{}{} '{}'", i == 0 ? "" : ", ", i, cameras[i].name);
    }
    import.fail("there is no camera '{}'; the file has {}", wanted,
                choices.empty() ? "none to choose from" : choices);
}

/// An object with no camera or lamp, whose only glow is painted on: dials and signs, which light nothing.
bool only_decorated_with_light(const Model& model) {
    return model.cameras.empty() && model.lights.empty() &&
           std::ranges::all_of(model.materials, [](const MeshMaterial& material) {
               const Rgb glow = material.emission;
               return glow.is_black() ||
                      (material.emission_texture && std::max({glow.r, glow.g, glow.b}) <= 1);
           });
}

LoadedScene load_model_as_scene(const std::filesystem::path& path, const LoadOptions& options) {
    LoadedScene loaded;
    Scene& scene = loaded.scene;
    scene.models.push_back({load_model(path, loaded.warnings)});
    scene.lighting = Lighting::Physical;
    // Rooms and glass need more bounces than the .scn default.
    scene.max_depth = 12;
    const std::vector<NamedCamera>& cameras = scene.models[0].model->cameras;
    scene.camera = cameras.empty() && options.camera.empty()
                       ? frame_models(scene, options.aspect)
                       : choose_camera(cameras, options.camera, {path, loaded.warnings});
    if (!has_light(scene) || only_decorated_with_light(*scene.models[0].model))
        scene.environment = builtin_sky();
    return loaded;
}

LoadedScene load_scn(const std::filesystem::path& path, const LoadOptions& options) {
    if (!options.camera.empty()) {
        throw InputError(fmt::format("there is no camera '{}': only glTF files have cameras to choose from",
                                     options.camera));
    }
    if (path.empty()) return {builtin_scene()};
    const auto unreadable = [&](std::error_code cause) {
        return InputError(fmt::format("cannot read {}: {}", path.string(), cause.message()));
    };
    std::ifstream file(path, std::ios::binary);
    if (!file) throw unreadable({errno, std::generic_category()});
    try {
        return read_scn(file, path, options.aspect);
    } catch (const std::ios_base::failure& failure) {
        // A folder opens like a file, and fails only when it is read.
        throw unreadable(failure.code());
    }
}

}  // namespace

LoadedScene load_scene(const std::filesystem::path& path, const LoadOptions& options) {
    LoadedScene loaded =
        model_reader(path) != nullptr ? load_model_as_scene(path, options) : load_scn(path, options);
    if (options.environment) {
        const bool transparent = loaded.scene.environment.transparent;
        loaded.scene.environment = *options.environment;
        loaded.scene.environment.transparent = transparent;
    }
    if (!has_light(loaded.scene)) {
        loaded.warnings.push_back(
            fmt::format("{}: nothing emits light, so the picture will be black", path.string()));
    }
    return loaded;
}

std::shared_ptr<const Model> load_model(const std::filesystem::path& path,
                                        std::vector<std::string>& warnings) {
    Import import(path, warnings);
    const ModelReader reader = model_reader(path);
    if (reader == nullptr) import.fail("expected a model whose name ends in .gltf, .glb or .obj");
    Model model = reader(import);
    if (model.nodes.empty()) flatten(model);
    if (model.instances.empty()) import.fail("found no triangles to render");
    const Bounds bounds = model_bounds(model);
    if (!is_moderate(length(bounds.low)) || !is_moderate(length(bounds.high))) {
        import.fail("the model reaches further than the limit of {:g} from the origin", largest_magnitude);
    }
    model.referenced_files = import.referenced_files();
    model.path = std::filesystem::absolute(path);
    return std::make_shared<const Model>(std::move(model));
}

Scene builtin_scene() {
    std::istringstream text{std::string(embedded::cornell_scn)};
    return read_scn(text, "cornell.scn").scene;
}

}  // namespace equilux
