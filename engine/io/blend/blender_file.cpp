#include "engine/io/blend/blender_file.hpp"

#include <ranges>

#include "engine/io/blend/converter.hpp"
#include "engine/io/blend/model_joiner.hpp"
#include "engine/io/blend/scene_receiver.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/hierarchy.hpp"
#include "engine/scene/shader_graph.hpp"
#include "engine/system/process.hpp"

namespace equilux::blender {

struct BlenderFile::Connection {
    Connection(const std::filesystem::path& path, const std::string& format) : converter(path, format) {}

    void take(const Message& message) {
        const std::string kind = message.header.at("kind");
        if (kind == "mesh") return receiver.add_mesh(message);
        if (kind == "image") return receiver.add_image(message);
        if (kind == "panorama") return receiver.add_panorama(message);
        if (kind == "scene") return receiver.set_scene(message);
        throw std::runtime_error(fmt::format("Blender sent a message of the unknown kind '{}'", kind));
    }

    /// Its panorama or its graph names the file, so that a saved scene can refer to it.
    Environment environment(const std::filesystem::path& path) {
        Environment world = receiver.scene().environment;
        if (std::exchange(graph, world.graph) != world.graph && graph) {
            named_graph = std::make_shared<ShaderGraph>(*graph);
            named_graph->files = {path};
        }
        if (graph) world.graph = named_graph;
        if (!world.map) return world;
        if (std::exchange(panorama, world.map) != world.map) {
            named_panorama = std::make_shared<EnvironmentMap>(*world.map);
            named_panorama->path = path;
        }
        world.map = named_panorama;
        return world;
    }

    int owner = os::process_id();
    Converter converter;
    SceneReceiver receiver{true};
    std::shared_ptr<const ShaderGraph> graph;
    std::shared_ptr<ShaderGraph> named_graph;
    ModelJoiner joiner;
    std::shared_ptr<const EnvironmentMap> panorama;
    std::shared_ptr<EnvironmentMap> named_panorama;
};

/// After a failure the two ends may disagree about what has been sent, so it ends Blender.
auto BlenderFile::guarded(const auto& work) {
    const std::scoped_lock lock(mutex_);
    try {
        return work();
    } catch (const Interrupted&) {
        disconnect();
        throw;
    } catch (const std::bad_alloc&) {
        disconnect();
        throw;
    } catch (const InputError& error) {
        disconnect();
        throw InputError(fmt::format("{}: {}", name_.string(), error.what()));
    } catch (const std::exception& error) {
        disconnect();
        throw std::runtime_error(fmt::format("{}: {}", name_.string(), error.what()));
    }
}

BlenderFile::BlenderFile(Import& import, std::string format)
    : name_(import.path()), path_(std::filesystem::absolute(name_)), format_(std::move(format)) {
    if (std::error_code absent; std::filesystem::is_other(path_, absent))
        import.fail("expected an ordinary file, not a pipe or a device");
    open_input(name_);
    outline_ = guarded([&] { return open(); });
}

BlenderFile::~BlenderFile() {
    disconnect();
}

void BlenderFile::close() {
    const std::scoped_lock lock(mutex_);
    disconnect();
}

void BlenderFile::disconnect() {
    // After a fork, that Blender is still the parent's.
    if (connection_ && connection_->owner != os::process_id()) std::ignore = connection_.release();
    connection_.reset();
}

Outline BlenderFile::open() {
    disconnect();
    connection_ = std::make_unique<Connection>(path_, format_);
    const Message answer = connection_->converter.ask({{"kind", "open"}});
    const Json& header = answer.header;
    Outline outline{header.at("first_frame"), header.at("last_frame"), header.at("current_frame"),
                    header.at("cameras"),     header.at("has_world"),  header.at("aspect"),
                    header.at("options")};
    // They are not in the header, since a path need not be UTF-8.
    for (const auto path : std::views::split(answer.array<char>("files"), '\0'))
        outline.referenced_files.emplace_back(std::string(path.begin(), path.end()));
    return outline;
}

Frame BlenderFile::read(int frame, int camera, std::vector<std::string>& warnings) {
    Import import(name_, warnings);
    return guarded([&] {
        if (!connection_ || connection_->owner != os::process_id()) {
            if (open().cameras != outline_.cameras) throw InputError("it has changed since it was loaded");
        }
        return receive(frame, camera, import);
    });
}

Frame BlenderFile::receive(int frame, int camera, Import& import) {
    Connection& connection = *connection_;
    const Json header = connection.converter
                            .ask({{"kind", "frame"}, {"frame", frame}, {"camera", camera}},
                                 [&](const Message& message) { connection.take(message); })
                            .header;
    for (const Json& note : header.at("notes")) {
        if (notes_.insert(note.get<std::string>()).second) import.warn("{}", note.get<std::string>());
    }
    Frame result{.environment = connection.environment(path_),
                 .atmosphere = connection.receiver.scene().atmosphere,
                 .light_groups = connection.receiver.scene().light_groups,
                 .max_medium_bounces = connection.receiver.scene().max_medium_bounces};
    Model model = connection.joiner.join(connection.receiver.scene(), header.at("lamps"));
    for (const Json& source : header.at("cameras")) {
        const NamedCamera named{source.at("name"), camera_of(source), source.at("aspect")};
        add_camera(model, named);
        if (source.at("is_used")) result.camera = named;
    }
    flatten(model);
    if (!model.instances.empty() && !model_bounds(model).is_in_range())
        throw InputError(fmt::format("it reaches further than {:g} from the origin", largest_magnitude));
    aim_cameras(model);
    model.path = path_;
    model.referenced_files = outline_.referenced_files;
    result.model = std::make_shared<Model>(std::move(model));
    result.motion = motion_of(connection.receiver.movements(), {{result.model}});
    return result;
}

}  // namespace equilux::blender
