#include "app/blender/server/requests.hpp"

#include <fmt/core.h>

#include "app/blender/server/reports.hpp"
#include "engine/film/cryptomatte.hpp"

namespace equilux::blender {

namespace {

/// Blender puts the view layer's name before a Cryptomatte layer's, and the keys hold a hash of the two.
Json cryptomatte_metadata(const Image& image, const std::string& view_layer) {
    Json metadata = Json::object();
    for (const auto& [name, pass] : image.passes) {
        std::map<std::string, std::string> fields;
        for (const auto& [key, text] : pass.attributes) fields[key.substr(key.rfind('/') + 1)] = text;
        if (!fields.contains("hash")) continue;
        fields["name"] = view_layer + "." + fields["name"];
        for (const auto& [field, text] : fields)
            metadata[fmt::format("cryptomatte/{:07x}/{}", murmur_hash(fields["name"]) >> 4, field)] = text;
    }
    return metadata;
}

}  // namespace

void render_still(Session& session, const Scene& scene, const RenderSettings& settings,
                  const std::string& view_layer, const Channel& channel) {
    Session::Task task = session.plan(scene, settings);
    PicturePace pace;
    const auto send_partial = [&] {
        send_picture(channel, session.partial_picture().image, {{"finished", false}});
    };
    const Listener listener{[&](const RenderStatus& status) {
                                send_progress(channel, session, status);
                                if (status.samples > 0) pace.send_if_due(send_partial);
                                return true;
                            },
                            [&](MessageKind kind, const std::string& text) {
                                if (kind == MessageKind::Warning || kind == MessageKind::Failure)
                                    channel.send({{"kind", "warning"}, {"text", text}});
                            }};
    session.trace(task, listener);
    send_progress(channel, session, task.report.status, settings.denoise);
    require_devices(task.report.status);
    const Image image = Session::finish(std::move(task), listener).image;
    Json indices = Json::object();
    for (const auto& [name, pass] : image.passes) {
        if (name.ends_with("index")) indices[name] = Json::parse(pass.attributes.at(name + "/manifest"));
    }
    send_picture(
        channel, image,
        {{"finished", true}, {"metadata", cryptomatte_metadata(image, view_layer)}, {"indices", indices}});
}

}  // namespace equilux::blender
