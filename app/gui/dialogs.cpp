#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "app/gui/interface.hpp"
#include "engine/base/text.hpp"
#include "engine/system/files.hpp"

namespace equilux::gui {

namespace {

namespace fs = std::filesystem;

struct Purpose {
    const char* title;
    const char* verb;
    std::vector<std::string> endings;  ///< A saved file that has none gets the first.
    void (FileJobs::*act)(const fs::path&);

    bool saves() const { return std::string_view(verb) == "Save"; }
    bool accepts(const fs::path& path) const { return std::ranges::count(endings, ending_of(path)) > 0; }
};

Purpose purpose_of(Dialog dialog) {
    if (dialog == Dialog::SaveScene) return {"Save the scene", "Save", {".scn"}, &FileJobs::save_scene};
    if (dialog == Dialog::SaveImage)
        return {"Save the image", "Save", {".png", ".jpg", ".exr", ".pfm"}, &FileJobs::save_image};
    if (dialog == Dialog::OpenEnvironment)
        return {"Open a panorama", "Open", {".hdr", ".exr"}, &FileJobs::open};
    return {"Open a scene",
            "Open",
            {".scn", ".gltf", ".glb", ".obj", ".stl", ".ply", ".fbx", ".dae", ".3mf", ".vdb", ".blend",
             ".usd", ".usda", ".usdc", ".usdz", ".abc"},
            &FileJobs::open};
}

/// The program is beside its scenes in the Windows archive, in PREFIX/bin once it is installed, and in the
/// checkout's build folder until then.
fs::path example_folder() {
    const fs::path own = os::program_file().parent_path(), top = own.parent_path();
    for (const fs::path& folder : {own / "scenes", top / "share/equilux/scenes"}) {
        if (std::error_code missing; fs::is_regular_file(folder / "cornell.scn", missing)) return folder;
    }
    return top / "scenes";
}

/// Lists a folder, and takes a name in it or any path.
class FileChooser {
public:
    explicit FileChooser(const Application& app) : purpose_(purpose_of(app.dialog)) {
        const fs::path& scene = app.document->path();
        std::error_code missing;
        const fs::path here = fs::current_path(missing);
        const fs::path examples = example_folder();
        if (app.dialog == Dialog::SaveImage) {
            name_ = app.files.next_image_name().string();
            enter(here);
        } else {
            if (purpose_.saves()) name_ = app.files.stem() + ".scn";
            const bool offer_examples =
                app.dialog == Dialog::OpenScene && fs::is_directory(examples, missing);
            enter(!scene.empty() ? (here / scene).parent_path() : offer_examples ? examples : here);
        }
        if (app.dialog == Dialog::OpenScene) recent_ = app.settings.recent_scenes;
    }

    /// Returns whether it has done its work.
    bool draw(Application& app) {
        heading(purpose_.title);
        shortened(folder_.string(), share_of_row(1), colour::dim, Font::Small);
        bool submitted = draw_list();
        if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
        ImGui::SetNextItemWidth(share_of_row(1));
        submitted |= text_box("##name", "a name or a path", name_, ImGuiInputTextFlags_EnterReturnsTrue);
        wrapped(message_, colour::bad);
        submitted |= ImGui::Button(to_replace_ == folder_ / name_ ? "Replace" : purpose_.verb, {em(6), 0});
        if (!submitted || name_.empty()) return false;
        wants_focus_ = true;
        try {
            return submit(app);
        } catch (const std::exception& error) {
            message_ = error.what();
            return false;
        }
    }

private:
    void enter(const fs::path& folder) {
        std::error_code error;
        folder_ = fs::weakly_canonical(folder, error);
        entries_.clear();
        for (fs::directory_iterator file(folder_, error), end; file != end; file.increment(error)) {
            const std::string name = file->path().filename().string();
            std::error_code broken_link;
            if (name.starts_with('.')) continue;
            if (file->is_directory(broken_link)) {
                entries_.push_back(name + '/');
            } else if (purpose_.accepts(name)) {
                entries_.push_back(name);
            }
        }
        std::ranges::sort(entries_, {},
                          [](const std::string& name) { return std::pair(!name.ends_with('/'), name); });
        entries_.insert(entries_.begin(), "../");
        message_ = error ? error.message() : "";
    }

    /// Returns whether a file was double-clicked.
    bool draw_list() {
        std::string clicked;
        const auto draw_entries = [&](const std::vector<std::string>& names) {
            for (const std::string& name : names) {
                if (entry(name, name == name_, name.ends_with('/') ? colour::accent : colour::text))
                    clicked = name;
            }
        };
        ImGui::PushStyleColor(ImGuiCol_ChildBg, colour::well);
        ImGui::BeginChild("files", {0, std::min(em(19), 0.45F * ImGui::GetIO().DisplaySize.y)}, true);
        draw_entries(entries_);
        if (!recent_.empty()) heading("Recent");
        draw_entries(recent_);
        ImGui::EndChild();
        ImGui::PopStyleColor();
        const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        if (clicked.empty()) return false;
        if (!clicked.ends_with('/')) {
            // The second click of a double one on a folder lands on whatever has taken its place.
            return std::exchange(name_, clicked) == clicked && twice;
        }
        if (!twice) enter(folder_ / clicked);
        return false;
    }

    bool submit(Application& app) {
        const std::string home = os::home_folder().string();
        if (name_.starts_with("~/") && !home.empty()) name_.replace(0, 1, home);
        if (fs::is_directory(folder_ / name_)) {
            enter(folder_ / std::exchange(name_, {}));
            return false;
        }
        if (purpose_.saves() && !fs::path(name_).has_extension()) name_ += purpose_.endings.front();
        const fs::path path = folder_ / name_;
        if (purpose_.saves() && !purpose_.accepts(path)) {
            std::string endings;
            for (const std::string& ending : purpose_.endings)
                endings += (endings.empty() ? "" : " or ") + ending;
            throw InputError("The name must end in " + endings);
        }
        if (purpose_.saves() && fs::exists(path) && std::exchange(to_replace_, path) != path)
            throw InputError(fmt::format("{} exists. Replace it?", name_));
        (app.files.*purpose_.act)(path);
        return true;
    }

    Purpose purpose_;
    fs::path folder_, to_replace_;
    std::vector<std::string> entries_, recent_;
    std::string name_, message_;
    bool wants_focus_ = true;
};

/// Returns whether the edits are to be discarded.
bool ask_about_edits(Application& app) {
    heading("Unsaved edits");
    wrapped(fmt::format("{} has edits that are not saved. {}", app.document->name(), app.question),
            colour::text, Font::Regular);
    ImGui::Dummy({0, em(0.3)});
    if (ImGui::Button("Save…", {em(6), 0})) app.dialog = Dialog::SaveScene;
    ImGui::SameLine();
    return ImGui::Button("Discard", {em(6), 0});
}

}  // namespace

void draw_dialog(Application& app, bool escape) {
    static std::optional<FileChooser> chooser;
    if (app.dialog == Dialog::None) return;
    const bool asks = app.dialog == Dialog::UnsavedEdits;
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    if (asks) chooser.reset();
    if (!asks && !chooser) chooser.emplace(app);
    if (!ImGui::IsPopupOpen("dialog")) ImGui::OpenPopup("dialog");
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({std::min(em(asks ? 24 : 36), screen.x), 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.4));
    const bool open =
        ImGui::BeginPopupModal("dialog", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar();
    if (!open) return;
    const bool done = asks ? ask_about_edits(app) : chooser->draw(app);
    ImGui::SameLine();
    if (ImGui::Button("Cancel", {em(6), 0}) || escape || done) {
        ImGui::CloseCurrentPopup();
        chooser.reset();
        app.dialog = Dialog::None;
        if (const auto postponed = std::exchange(app.postponed, {}); postponed && done) postponed();
    }
    ImGui::EndPopup();
}

}  // namespace equilux::gui
