#pragma once

#include "app/gui/device_list.hpp"
#include "app/gui/editor.hpp"
#include "app/gui/file_jobs.hpp"
#include "app/gui/notices.hpp"
#include "app/gui/player.hpp"
#include "app/gui/selection.hpp"

namespace equilux::gui {

enum class Dialog { None, OpenScene, OpenEnvironment, SaveScene, SaveImage, UnsavedEdits };

/// The window's state, and the picture that follows it. It draws nothing and waits for nothing.
class Application {
public:
    Application(const RenderSettings& launch_options, Settings remembered, std::function<void()> on_frame);

    /// Takes in what other threads have finished. Throws if the first scene or the devices are unusable.
    void update();
    /// Starts a new picture if anything has called for one. A drag, or a number being typed, is undone as
    /// one.
    void commit(bool in_gesture);
    /// What is keeping the picture from the screen, if anything has for long enough to mention.
    std::string hold_up() const;
    /// The ids of the devices that are compiling, with commas between them.
    std::string compiling() const;
    /// Whether a change was made a moment ago, and the first frame to show it has yet to come.
    bool expects_preview() const;
    /// Whether the interface would look the same until the user does something.
    bool idle() const;

    void restart(Change change = Change::View);
    void set_paused(bool pause);
    void set_target(std::optional<std::uint32_t> spp);
    /// Whether the picture has the layers that guide the denoiser. It gets them at the next restart.
    bool has_passes() const { return shown_settings_.denoise; }

    /// It is never 0, and changes whenever more than the view does.
    std::uint64_t contents_version() const { return contents_version_; }

    /// The shot's scene, at the frame on show. It lasts until the next change.
    const Scene& shown_scene();
    void quit();
    /// Does it now, or once the user has said what becomes of unsaved edits.
    void unless_edits_are_lost(std::string what_next, std::function<void()> action);

    RenderSettings options;  ///< The picture's size, spp, time, seed and display are the present ones.
    Settings settings;
    std::optional<Document> document;
    std::optional<DeviceList> devices;
    std::shared_ptr<const Frame> frame;  ///< Null until there is one.
    bool paused = false;
    bool help = false;
    bool finished = false;

    Notices notices;
    Selection selection{*this};
    Editor editor{*this};
    Player player{*this};
    FileJobs files{*this};

    Dialog dialog = Dialog::None;
    std::string question;
    std::function<void()> postponed;  ///< What is waiting for the answer to `question`.

private:
    void receive_devices();

    std::function<void()> on_frame_;
    std::future<std::vector<Device>> finding_;
    std::optional<Change> change_;
    std::uint64_t contents_version_ = 1;
    std::optional<Scene> posed_;
    RenderSettings shown_settings_;
    std::uint64_t version_ = 0;
    std::uint64_t version_shown_ = 0;
    bool newly_shown_ = false;
    double caught_up_ = 0;  // when the screen last kept up with the changes
};

}  // namespace equilux::gui
