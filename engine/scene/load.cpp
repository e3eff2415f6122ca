#include "engine/scene/load.hpp"

#include <cerrno>
#include <fstream>
#include <sstream>
#include <string_view>
#include <system_error>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/model_readers.hpp"
#include "engine/scene/scn_reader.hpp"

namespace equilux {

namespace embedded {
extern const std::string_view cornell_scn;
}

namespace {

using ModelReader = Model (*)(Import&);

ModelReader model_reader(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().string());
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
    if (!has_light(scene)) scene.environment = builtin_sky();
    return loaded;
}

LoadedScene load_scn(const std::filesystem::path& path, const LoadOptions& options) {
    if (!options.camera.empty()) {
        throw InputError(fmt::format("{}: a .scn file has one camera, so '{}' cannot be chosen",
                                     path.string(), options.camera));
    }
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
    return model_reader(path) != nullptr ? load_model_as_scene(path, options) : load_scn(path, options);
}

std::shared_ptr<const Model> load_model(const std::filesystem::path& path,
                                        std::vector<std::string>& warnings) {
    Import import(path, warnings);
    const ModelReader reader = model_reader(path);
    if (reader == nullptr) import.fail("expected a model whose name ends in .gltf, .glb or .obj");
    Model model = reader(import);
    if (model.instances.empty()) import.fail("found no triangles to render");
    const Bounds bounds = model_bounds(model);
    if (!is_moderate(length(bounds.low)) || !is_moderate(length(bounds.high))) {
        import.fail("the model reaches further than the limit of {:g} from the origin", largest_magnitude);
    }
    model.path = std::filesystem::absolute(path);
    return std::make_shared<const Model>(std::move(model));
}

Scene builtin_scene() {
    std::istringstream text{std::string(embedded::cornell_scn)};
    return read_scn(text, "cornell.scn").scene;
}

}  // namespace equilux
