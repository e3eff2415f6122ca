#include <cmath>
#include <map>

#include <fmt/core.h>

#include "app/gui/interface.hpp"
#include "engine/film/denoise.hpp"
#include "engine/options/values.hpp"

namespace equilux::gui {

namespace {

using Text = const std::string&;

std::string size_text(TileGrid size) {
    return fmt::format("{}x{}", size.width, size.height);
}

template <typename Value>
std::string text_or_empty(const std::optional<Value>& value) {
    return value ? fmt::format("{}", *value) : "";
}

/// A labelled field with its error below it, and perhaps a list of usual values. "" stands for `hint`.
void setting(const char* name, Text value, Text hint, std::initializer_list<const char*> choices,
             const std::function<void(Text)>& accept) {
    static std::map<std::string, std::string> errors;
    std::string& error = errors[name];
    ImGui::PushID(name);
    label(name, std::empty(choices) ? 0 : ImGui::GetFrameHeight());
    field("##value", value, hint, error, accept);
    if (!std::empty(choices) && begin_choices("##choices")) {
        for (const std::string choice : choices) {
            const std::string words = choice.empty() ? hint.substr(0, hint.find(" (")) : choice;
            if (ImGui::Selectable(words.c_str(), choice == value)) offer(choice, error, accept);
        }
        ImGui::EndCombo();
    }
    ImGui::PopID();
    wrapped(error, colour::bad);
}

void draw_sampling(Application& app) {
    RenderSettings& options = app.options;
    heading("Sampling");
    setting("Resolution", options.size_given ? size_text(options.size) : "",
            options.size_given ? "follow the window"
                               : fmt::format("follow the window ({})", size_text(options.size)),
            {"", "640x480", "1024x768", "1280x720", "1920x1080", "2560x1440", "3840x2160"}, [&](Text typed) {
                const TileGrid size = typed.empty() ? options.size : parse_size(typed);
                require_showable(size);
                options.size = size;
                options.size_given = !typed.empty();
            });
    setting("Target spp", text_or_empty(options.spp), "none",
            {"", "16", "64", "256", "1024", "4096", "16384"}, [&](Text typed) {
                if (typed.empty()) return app.set_target({});
                app.set_target(static_cast<std::uint32_t>(parse_whole(typed, 1, spp_limit)));
            });
    setting("Time limit, s", text_or_empty(options.seconds), "none", {}, [&](Text typed) {
        options.seconds = typed.empty() ? std::nullopt : std::optional(parse_number(typed, 0.001, 1e9));
    });
    setting(
        "Target noise", text_or_empty(options.noise), "none", {"", "0.02", "0.01", "0.005"}, [&](Text typed) {
            if (!typed.empty() && options.display.auto_exposure)
                throw InputError("noise is measured in the displayed picture, so it needs a fixed exposure");
            options.noise = typed.empty() ? std::nullopt : std::optional(parse_number(typed, 1e-4, 1));
        });
    setting("Seed", std::to_string(options.seed), "0", {},
            [&](Text typed) { options.seed = typed.empty() ? 0 : parse_whole(typed, 0, UINT64_MAX); });
    label("Arithmetic");
    ImGui::Checkbox("Exact", &options.exact);
}

void draw_light_paths(Application& app) {
    Scene& scene = app.document->shot.scene;
    heading("Light paths");
    setting("Depth", std::to_string(scene.max_depth), "", {"0", "1", "2", "4", "6", "12", "32", "1024"},
            [&](Text typed) {
                scene.max_depth = static_cast<int>(parse_whole(typed, 0, depth_limit));
                app.restart();
            });
    label("Lighting");
    if (int model = static_cast<int>(scene.lighting); segments({"Classic", "Physical"}, model)) {
        scene.lighting = static_cast<Lighting>(model);
        app.restart();
    }
}

void draw_display(Application& app) {
    Look look = app.document->shot.look;
    heading("Display");
    label("Exposure", em(4.6));
    if (number("##exposure", look.exposure, 0.02, -64, 64, look.auto_exposure ? "metered" : "%+.2f stops"))
        look.auto_exposure = false;
    ImGui::SameLine();
    ImGui::BeginDisabled(app.options.noise && !look.auto_exposure);
    if (ImGui::Checkbox("Auto", &look.auto_exposure)) look.exposure = 0;
    ImGui::EndDisabled();
    label("Tone map");
    int curve = static_cast<int>(look.tonemap);
    segments({"Standard", "Filmic", "AgX", "Neutral"}, curve);
    look.tonemap = static_cast<Tonemap>(curve);
    label("Noise");
    ImGui::BeginDisabled(!missing_denoiser().empty());
    ImGui::Checkbox("Denoise", &look.denoise);
    ImGui::EndDisabled();
    if (look != app.document->shot.look) app.editor.set_look(look);
    if (const auto& frame = app.frame; app.options.denoise && frame) {
        ImGui::SameLine();
        text(frame->denoised ? fmt::format("from {} spp", frame->spp) : "working…", colour::dim);
        if (!app.has_passes()) wrapped("Restart to keep edges and textures sharper.");
    }
    wrapped(missing_denoiser());
    label("Interface size");
    const auto percent = [](float zoom) { return fmt::format("{:.0f}%", 100 * zoom); };
    if (ImGui::BeginCombo("##zoom", percent(app.settings.zoom).c_str())) {
        for (const float zoom : {0.75F, 1.0F, 1.25F, 1.5F, 2.0F}) {
            if (ImGui::Selectable(percent(zoom).c_str(), zoom == app.settings.zoom)) app.settings.zoom = zoom;
        }
        ImGui::EndCombo();
    }
}

}  // namespace

void draw_picture_tab(Application& app) {
    draw_sampling(app);
    draw_light_paths(app);
    draw_display(app);
}

}  // namespace equilux::gui
