// The engine behind the Blender extension. It is a process of its own, so that a driver that crashes or hangs
// leaves Blender alone, and so that Blender's TBB, Embree and LLVM never meet ours.

#include "app/blender/server/requests.hpp"
#include "app/blender/server/viewport.hpp"
#include "engine/backends/opencl/compiler_process.hpp"
#include "engine/base/error.hpp"
#include "engine/io/blend/scene_receiver.hpp"
#include "engine/outputs/json.hpp"
#include "engine/system/process.hpp"

namespace equilux::blender {

namespace {

class Server {
public:
    explicit Server(Channel& channel) : channel_(channel), viewport_(channel, session_) {}

    [[noreturn]] void run() {
        for (double patience = 0;;) {
            const std::optional<Message> message = channel_.receive(patience);
            if (message) handle(*message);
            patience = message ? 0 : viewport_.advance();
        }
    }

private:
    void handle(const Message& message) {
        const Json& header = message.header;
        const std::string kind = header.at("kind");
        if (kind == "mesh") return receiver_.add_mesh(message);
        if (kind == "image") return receiver_.add_image(message);
        if (kind == "panorama") return receiver_.add_panorama(message);
        if (kind == "scene") {
            scene_changed_ = true;
            return receiver_.set_scene(message);
        }
        RenderSettings settings = settings_of(
            header, [&](const std::string& text) { channel_.send({{"kind", "warning"}, {"text", text}}); });
        if (kind == "find_devices") {
            Json reply = Json::parse(devices_json(find_devices(settings.devices)));
            reply["kind"] = "devices";
            channel_.send(std::move(reply));
        } else if (kind == "open_devices") {
            if (std::exchange(woken_, settings.devices) != settings.devices) wake_devices(settings.devices);
        } else if (kind == "previous" || kind == "next") {
            (kind == "next" ? next_ : previous_) =
                std::make_shared<const Scene>(scene_for(receiver_.scene(), header, settings));
        } else if (kind == "render") {
            settings.caught_shadows = std::ranges::count(settings.passes, "catcher") > 0
                                          ? CaughtShadows::Apart
                                          : CaughtShadows::Grey;
            settings.next_scene = std::exchange(next_, nullptr);
            settings.previous_scene = std::exchange(previous_, nullptr);
            render_still(session_, scene_for(receiver_.scene(), header, settings), settings,
                         header.at("layer"), channel_);
        } else if (kind == "view") {
            const bool only_view = !std::exchange(scene_changed_, false) && header.at("only_view");
            viewport_.show(scene_for(receiver_.scene(), header, settings),
                           only_view ? Change::View : Change::Contents, settings, header.at("version"));
        } else {
            throw InputError("there is no request '" + kind + "'");
        }
    }

    Channel& channel_;
    SceneReceiver receiver_;
    bool scene_changed_ = false;
    std::shared_ptr<const Scene> previous_, next_;  // for the flows of the next picture

    std::optional<DeviceChoice> woken_;
    Session session_;
    Viewport viewport_;
};

}  // namespace

}  // namespace equilux::blender

// NOLINTNEXTLINE(bugprone-exception-escape): an error that cannot be sent is as well reported by an abort
int main(int argc, char** argv) {
    using namespace equilux::blender;
    equilux::serve_if_compiler(std::vector<std::string>(argv + 1, argv + argc));
    equilux::os::prepare_process();
    Channel channel;
    Server server(channel);
    try {
        server.run();
    } catch (const std::bad_alloc&) {
        channel.send({{"kind", "error"}, {"text", "out of memory"}});
    } catch (const std::exception& error) {
        channel.send({{"kind", "error"}, {"text", error.what()}});
    }
    equilux::os::exit_at_once(1);  // a thread may be inside a driver
}
