#include "engine/io/blend/blend_reader.hpp"

#include <algorithm>

#include "engine/io/blend/blender_file.hpp"
#include "engine/io/default_sky.hpp"
#include "engine/io/formats.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux {

namespace {

/// As convert.py names it. Empty for a file that Blender does not read.
std::string blender_format_of(const std::filesystem::path& path) {
    const ModelReader reader = model_reader(path);
    return reader == read_blend     ? "blend"
           : reader == read_usd     ? "usd"
           : reader == read_alembic ? "alembic"
                                    : "";
}

blender::Frame read_current_frame(Import& import) {
    blender::BlenderFile file(import, blender_format_of(import.path()));
    return file.read(file.outline().current_frame, -1, import.warnings());
}

Model read_through_blender(Import& import) {
    const blender::Frame frame = read_current_frame(import);
    for (const std::filesystem::path& file : frame.model->referenced_files)
        import.find(import.path(), file.string());
    return *frame.model;
}

/// -1 for the scene's own, which the timeline's markers may switch.
int place_of_camera(const std::vector<std::string>& names, const std::string& wanted, const Import& import) {
    if (wanted.empty()) return -1;
    std::vector<NamedCamera> cameras(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) cameras[i].name = names[i];
    return static_cast<int>(&choose_camera(cameras, wanted, import) - cameras.data());
}

Scene scene_of_frame(const blender::Frame& frame, const Placement& placement) {
    Scene scene{.max_depth = depth_limit, .lighting = Lighting::Physical, .environment = frame.environment};
    scene.motion = frame.motion;
    scene.atmosphere = frame.atmosphere;
    scene.light_groups = frame.light_groups;
    for (auto& group : scene.light_groups) group.second.lamps.clear();  // they have become objects
    scene.max_medium_bounces = frame.max_medium_bounces;
    if (!frame.model->instances.empty()) scene.models.push_back({frame.model, placement});
    if (frame.camera) scene.camera = frame.camera->camera;
    if (frame.camera && placement != Placement{})
        scene.camera = placed_camera(scene.camera, placement.transform());
    return scene;
}

}  // namespace

Model read_blend(Import& import) {
    import.note_z_up();
    return read_through_blender(import);
}

Model read_usd(Import& import) {
    return read_through_blender(import);
}

Model read_alembic(Import& import) {
    return read_through_blender(import);
}

bool is_read_by_blender(const std::filesystem::path& path) {
    return !blender_format_of(path).empty();
}

Environment read_blender_world(Import& import) {
    Environment world = read_current_frame(import).environment;
    if (!world.map && !world.graph) import.fail("its world is only a colour");
    return world;
}

LoadedScene load_through_blender(const std::filesystem::path& path, const LoadOptions& options) {
    LoadedScene loaded;
    Import import(path, loaded.warnings);
    if (!options.variant.empty())
        import.fail("there is no variant '{}': only glTF files have variants", options.variant);
    const std::string format = blender_format_of(path);
    const bool is_blend = format == "blend";
    if (options.up && is_blend) import.fail("a Blender file always has z up, so it takes no --up");
    const Placement placement{.rotation = options.up ? turn_upright(*options.up, false) : Vec3{}};

    const auto file = std::make_shared<blender::BlenderFile>(import, format);
    const blender::Outline& outline = file->outline();
    const int camera = place_of_camera(outline.cameras, options.camera, import);
    const blender::Frame current = file->read(outline.current_frame, camera, loaded.warnings);
    if (!options.plays_frames) file->close();
    Scene& scene = loaded.scene = scene_of_frame(current, placement);
    if (scene.models.empty() && !(is_blend && current.camera)) import.fail("found no triangles to render");
    loaded.edits.resize(scene.models.size());
    loaded.has_z_up.resize(scene.models.size(), is_blend);
    loaded.defaults = outline.options;
    loaded.timeline = {outline.first_frame, outline.last_frame, scene,
                       [file, camera, placement](int frame, std::vector<std::string>& warnings) {
                           return scene_of_frame(file->read(frame, camera, warnings), placement);
                       }};

    if (current.camera) {
        loaded.camera_aspect = current.camera->aspect;
    } else {
        if (is_blend) import.warn("it has no camera, so its objects are framed");
        if (!options.has_aspect && is_blend) loaded.camera_aspect = outline.aspect;
        const double aspect = loaded.camera_aspect > 0 ? loaded.camera_aspect : options.aspect;
        const Camera view = frame_models(scene, aspect);
        loaded.change([view](Scene& each) { each.camera = view; });
    }
    // A .blend with a camera or a world has been lit as its author wants.
    const bool is_lit = outline.has_world || (is_blend && current.camera) || options.environment;
    if (!is_lit && (!has_light(scene) || needs_default_sky(*current.model, false)))
        loaded.change([sky = builtin_sky()](Scene& each) { each.environment = sky; });
    return loaded;
}

}  // namespace equilux
