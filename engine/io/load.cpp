#include "engine/io/load.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <sstream>
#include <string_view>
#include <system_error>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/io/blend/blend_reader.hpp"
#include "engine/io/default_sky.hpp"
#include "engine/io/formats.hpp"
#include "engine/io/images/image_decoder.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/scn/scn_reader.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/hierarchy.hpp"
#include "engine/scene/model.hpp"
#include "engine/scene/shader_graph.hpp"

namespace equilux {

namespace embedded {
extern const std::string_view cornell_scn;
}

namespace {

/// Where Blender's camera stands in a new scene, before 2.8 and since. A file's unit may have scaled it.
bool is_startup_camera(const Camera& camera) {
    return std::ranges::any_of(std::array{Vec3{7.48113, 5.34367, 6.50764}, Vec3{7.35889, 4.95831, 6.92579}},
                               [&](Vec3 eye) { return length(unit(camera.eye) - unit(eye)) < 1e-4; });
}

/// FBX and COLLADA files often hold a camera that nobody has aimed. Whether the model's first is such a one,
/// for a picture `aspect` times as wide as it is high.
bool has_stray_camera(const Model& model, double aspect) {
    if (model.first_part == 0 || model.cameras.empty() || !model.animations.empty()) return false;
    const Camera& camera = model.cameras.front().camera;
    const Bounds bounds = model_bounds(model);
    const bool is_unmoved = is_startup_camera(camera);
    if (is_unmoved && bounds.holds(camera.eye)) return true;
    const Transform to_view = Transform::looking(camera.eye, camera.target - camera.eye, camera.up).inverse();
    Bounds seen;  // in the picture's heights, from its middle
    bool reaches_behind = false;
    for (const Vec3 corner : bounds.corners()) {
        const Vec3 point = to_view.point(corner);
        reaches_behind |= point.z >= 0;
        const double height =
            camera.view_height() * (camera.projection == Projection::Perspective ? -point.z : 1);
        if (point.z < 0) seen.include({point.x / height - camera.shift_x, point.y / height - camera.shift_y});
    }
    if (reaches_behind) return seen.empty();
    const double speck = is_unmoved ? 0.5 : 0.05;
    return seen.low.x > aspect / 2 || seen.high.x < -aspect / 2 || seen.low.y > 0.5 || seen.high.y < -0.5 ||
           length(seen.high - seen.low) < speck;
}

/// A file that cannot be read may be of some other kind, which is then the better explanation.
auto naming_foreign_files(const std::filesystem::path& path, const auto& read) try {
    return read();
} catch (const InputError&) {
    if (const std::optional<std::string> description = describe_foreign_file(path))
        throw InputError(*description);
    throw;
}

std::shared_ptr<const Model> read_model(Import& import, const StrandStyle& style = {}) {
    const ModelReader reader = model_reader(import.path());
    const bool wants_strands = style.shape != MeshShape::Triangles;
    if (reader == nullptr && !wants_strands)
        import.fail("expected a model whose name ends in {}", model_endings);
    if (reader != read_gltf && !import.variant().empty())
        import.fail("there is no variant '{}': only glTF files have variants", import.variant());
    Model model = wants_strands ? read_strands(import, style) : reader(import);
    if (model.nodes.empty()) flatten(model);
    if (model.instances.empty())
        import.fail("found no triangles to render{}{}", import.first_warning().empty() ? "" : "; ",
                    import.first_warning());
    if (!model_bounds(model).is_in_range())
        import.fail("the model reaches further than the limit of {:g} from the origin", largest_magnitude);
    model.referenced_files = import.referenced_files();
    model.variant = import.variant();
    model.path = std::filesystem::absolute(import.path());
    pool_images(std::array{&model});
    return std::make_shared<Model>(std::move(model));
}

/// The scene must be fresh from its file, so that its models are nobody else's yet.
void pool_images_of_all_models(const Scene& scene) {
    std::vector<Model*> models;
    std::set<const Model*> seen;
    for (const PlacedModel& placed : scene.models) {
        if (!placed.model->images.empty() && seen.insert(placed.model.get()).second)
            models.push_back(std::const_pointer_cast<Model>(placed.model).get());
    }
    if (models.size() > 1) pool_images(models);
}

Camera turned(Camera camera, const Transform& turn) {
    camera.eye = turn.point(camera.eye);
    camera.target = turn.point(camera.target);
    camera.up = turn.direction(camera.up);
    // A camera that is now level stays so when it is moved.
    const Vec3 right = unit(cross(camera.target - camera.eye, camera.up));
    if (std::abs(right.y) < 1e-6 && camera.up.y > 1e-3) camera.up = Camera{}.up;
    return camera;
}

LoadedScene load_model_as_scene(const std::filesystem::path& path, const LoadOptions& options) {
    LoadedScene loaded;
    Import import(path, loaded.warnings, options.variant);
    Scene& scene = loaded.scene;
    scene.models.push_back({read_model(import)});
    loaded.edits.emplace_back();
    loaded.has_z_up.push_back(import.has_z_up());
    const Model& model = *scene.models[0].model;
    Placement& placement = scene.models[0].placement;
    if (options.up) placement.rotation = turn_upright(*options.up, import.has_z_up());
    scene.lighting = Lighting::Physical;
    scene.max_depth = depth_limit;
    const bool is_stray = options.camera.empty() && has_stray_camera(model, options.aspect);
    if (is_stray) {
        import.warn(
            "its camera '{}' shows little or nothing of it, so it is framed instead; --camera 0 uses that "
            "one",
            model.cameras.front().name);
    }
    if ((model.cameras.empty() && options.camera.empty()) || is_stray) {
        scene.camera = frame_models(scene, options.aspect);
    } else {
        const NamedCamera& chosen = choose_camera(model.cameras, options.camera, import);
        scene.camera =
            placement == Placement{} ? chosen.camera : turned(chosen.camera, placement.transform());
        loaded.camera_aspect = chosen.aspect;
    }
    if (options.environment) return loaded;
    if (!has_light(scene) || needs_default_sky(model, is_stray)) scene.environment = builtin_sky();
    return loaded;
}

LoadedScene load_blender_scene(const std::filesystem::path& path, const LoadOptions& options) {
    LoadedScene loaded = load_through_blender(path, options);
    // Its atmosphere's graph names the file, so that a saved scene can refer to it.
    loaded.change([file = std::filesystem::absolute(path)](Scene& scene) {
        if (!scene.atmosphere || !scene.atmosphere->graph) return;
        const auto named = std::make_shared<ShaderGraph>(*scene.atmosphere->graph);
        named->files = {file};
        scene.atmosphere->graph = named;
    });
    return loaded;
}

LoadedScene load_scn(const std::filesystem::path& path, const LoadOptions& options) {
    if (!options.camera.empty()) {
        throw InputError(
            fmt::format("there is no camera '{}': only a model has cameras to choose from", options.camera));
    }
    if (!options.variant.empty())
        throw InputError(
            "only a glTF file can be given a variant; in a .scn file, add variant NAME to its mesh line");
    if (options.up) {
        throw InputError(
            "only a model can be given an up axis; in a .scn file, add rotate -90 0 0 to a mesh that has z "
            "up");
    }
    if (path.empty()) return {builtin_scene()};
    std::ifstream file = open_input(path);
    try {
        return read_scn(file, path, options.aspect);
    } catch (const std::ios_base::failure& failure) {
        throw InputError(fmt::format("cannot read {}: {}", path.string(), failure.code().message()));
    }
}

}  // namespace

const NamedCamera& choose_camera(const std::vector<NamedCamera>& cameras, const std::string& wanted,
                                 const Import& import) {
    for (const NamedCamera& candidate : cameras) {
        if (wanted.empty() || candidate.name == wanted) return candidate;
    }
    std::string choices;
    for (std::size_t i = 0; i < cameras.size(); ++i) {
        if (std::to_string(i) == wanted) return cameras[i];
        choices += fmt::format("{}{} '{}'", i == 0 ? "" : ", ", i, cameras[i].name);
    }
    import.fail("there is no camera '{}'; the file has {}", wanted,
                choices.empty() ? "none to choose from" : choices);
}

void LoadedScene::change(const std::function<void(Scene&)>& edit) {
    const bool is_as_loaded = timeline && timeline->as_loaded == scene;
    if (timeline) timeline->change(edit);
    // Scenes compare by address, so two that are equal must share whatever the edit makes.
    if (is_as_loaded) scene = timeline->as_loaded;
    if (!is_as_loaded) edit(scene);
}

Vec3 turn_upright(Axis up, bool z_is_up) {
    return {90.0 * ((z_is_up ? 1 : 0) - (up == Axis::Z ? 1 : 0)), 0, up == Axis::X ? 90.0 : 0};
}

LoadedScene load_scene(const std::filesystem::path& path, const LoadOptions& options) {
    LoadedScene loaded = naming_foreign_files(path, [&] {
        if (is_read_by_blender(path)) return load_blender_scene(path, options);
        return model_reader(path) != nullptr ? load_model_as_scene(path, options) : load_scn(path, options);
    });
    pool_images_of_all_models(loaded.scene);
    if (options.environment) {
        loaded.change([environment = *options.environment](Scene& scene) {
            const bool transparent = scene.environment.transparent;
            scene.environment = environment;
            scene.environment.transparent = transparent;
        });
    }
    const auto has_unlit = [](const PlacedModel& placed) {
        return placed.material ? placed.material->unlit
                               : std::ranges::any_of(placed.model->materials, &MeshMaterial::unlit);
    };
    if (!has_light(loaded.scene) && std::ranges::none_of(loaded.scene.models, has_unlit)) {
        loaded.warnings.push_back(
            fmt::format("{}: nothing emits light, so the picture will be black", path.string()));
    }
    return loaded;
}

std::shared_ptr<const Model> load_model(Import& import, const StrandStyle& style) {
    return naming_foreign_files(import.path(), [&] { return read_model(import, style); });
}

Scene builtin_scene() {
    std::istringstream text{std::string(embedded::cornell_scn)};
    return read_scn(text, "cornell.scn").scene;
}

}  // namespace equilux
