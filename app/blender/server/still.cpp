#include "app/blender/server/still.hpp"

#include "app/blender/server/reports.hpp"

namespace equilux::blender {

void render_still(Session& session, const Scene& scene, const RenderSettings& settings,
                  const Channel& channel) {
    Session::Task task = session.plan(scene, settings);
    PicturePace pace;
    const auto send_partial = [&] {
        send_picture(channel, session.partial_picture().image, {{"finished", false}});
    };
    const Listener listener{[&](const RenderStatus& status) {
                                send_progress(channel, status);
                                if (status.samples > 0) pace.send_if_due(send_partial);
                                return true;
                            },
                            [&](MessageKind kind, const std::string& text) {
                                if (kind == MessageKind::Warning || kind == MessageKind::Failure)
                                    channel.send({{"kind", "warning"}, {"text", text}});
                            }};
    session.trace(task, listener);
    send_progress(channel, task.report.status, settings.denoise);
    require_devices(task.report.status);
    send_picture(channel, Session::finish(std::move(task), listener).image, {{"finished", true}});
}

}  // namespace equilux::blender
