#pragma once

#include <list>

#include "app/gui/device_list.hpp"
#include "app/gui/document.hpp"

namespace equilux::gui {

struct Notice {
    std::string text;
    bool error = false;  ///< It stays until it is dismissed, or a scene is read.
    double expiry = 0;
};

enum class Dialog { None, OpenScene, OpenEnvironment, SaveScene, SaveImage, UnsavedEdits };

/// Everything that the window shows, and all that can be done there. It draws nothing and waits for nothing.
class Application {
public:
    Application(const RenderSettings& launch_options, Settings remembered, std::function<void()> on_frame);
    /// Waits for the images that are being written.
    ~Application();

    /// Takes in what other threads have finished. Throws if the first scene or the devices are unusable.
    void update();
    /// Starts a new picture if anything has called for one.
    void commit();
    /// What is keeping the picture from the screen, if anything has for long enough to mention.
    std::string hold_up() const;
    /// Whether a change was made a moment ago, and the first frame to show it has yet to come.
    bool expects_preview() const;
    /// Whether the interface would look the same until the user does something.
    bool idle() const;

    void tell(std::string text);
    void complain(std::string text);
    /// Complains of whatever the action throws.
    void attempt(const std::function<void()>& action);

    void restart(Change change = Change::View);
    void set_camera(const Camera& camera);
    void set_sphere(const Sphere& sphere);
    void select_sphere(std::optional<std::size_t> index);
    void set_paused(bool pause);
    void set_target(std::optional<std::uint32_t> spp);
    void set_environment(const Environment& environment);
    void set_display(const Display& display, bool denoise);
    /// Whether the picture has the layers that guide the denoiser. It gets them at the next restart.
    bool has_passes() const { return shown_settings_.denoise; }

    /// Of the chosen animation; 0 if the scene has none.
    int last_frame() const;
    int shown_frame() const;
    bool playing() const { return played_from_.has_value(); }
    void set_playing(bool play);
    /// Stops at that frame.
    void scrub_to(int number);
    /// Empty for all of them.
    void choose_animation(std::string name);

    /// A scene, or a panorama to light this one.
    void open(const std::filesystem::path& path);
    void reload();
    /// Throws if it cannot.
    void save_scene(const std::filesystem::path& path);
    /// Writes the scene under a name made of its contents, and returns that. Throws if it cannot.
    std::filesystem::path copy_scene_into(const std::filesystem::path& folder) const;
    /// The scene's name, for naming other files after it.
    std::string stem() const;
    /// Throws if it cannot begin; it ends with a notice.
    void save_image(const std::filesystem::path& path);
    /// A name in the working folder that is not taken.
    std::filesystem::path next_image_name() const;
    /// Throws if the scene needs a copy that cannot be written.
    std::string command_line();
    void quit();
    /// Does it now, or once the user has said what becomes of unsaved edits.
    void unless_edits_are_lost(std::string what_next, std::function<void()> action);

    RenderSettings options;  ///< The picture's size, spp, time, seed and display are the present ones.
    Settings settings;
    std::optional<Document> document;
    std::optional<DeviceList> devices;
    std::shared_ptr<const Frame> frame;  ///< Null until there is one.
    std::optional<std::size_t> selected_sphere;
    bool paused = false;
    bool help = false;
    bool finished = false;
    std::list<Notice> notices;

    Dialog dialog = Dialog::None;
    std::string question;
    std::function<void()> postponed;  ///< What is waiting for the answer to `question`.

private:
    void open_environment(const std::filesystem::path& path);
    void receive_environment();
    void pass_on(const std::vector<std::string>& warnings);
    void receive_scene();
    void adopt(Arrival arrival, bool same_scene);
    void receive_devices();
    void receive_images();
    void show_frame(int number);
    void advance_playback();

    std::function<void()> on_frame_;
    std::future<Arrival> reading_;
    bool reloading_ = false;
    std::future<LoadedScene> reading_environment_;
    std::future<std::vector<Device>> finding_;
    std::list<std::pair<std::filesystem::path, std::future<void>>> writing_;
    std::optional<Change> change_;
    RenderSettings shown_settings_;
    std::uint64_t version_ = 0;
    std::uint64_t version_shown_ = 0;
    bool newly_shown_ = false;
    double caught_up_ = 0;  // when the screen last kept up with the changes
    double files_checked_ = 0;
    std::optional<double> played_from_;  // when frame 0 was, or would have been, shown
};

}  // namespace equilux::gui
