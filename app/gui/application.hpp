#pragma once

#include <list>

#include "app/gui/device_list.hpp"
#include "app/gui/document.hpp"
#include "engine/live/navigation.hpp"

namespace equilux::gui {

struct Notice {
    std::string text;
    bool error = false;  ///< It stays until it is dismissed, or a scene is read.
    double expiry = 0;
};

enum class Dialog { None, OpenScene, OpenEnvironment, SaveScene, SaveImage, UnsavedEdits };

/// What is costly to find out about the scene on show, and is needed for every frame.
struct Marks {
    std::vector<LampPlace> lamps;
    Bounds bounds;                ///< Of the selection.
    std::vector<Item> materials;  ///< Likewise.
};

/// Everything that the window shows, and all that can be done there. It draws nothing and waits for nothing.
class Application {
public:
    Application(const RenderSettings& launch_options, Settings remembered, std::function<void()> on_frame);
    /// Waits for the images that are being written.
    ~Application();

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

    void tell(std::string text);
    void complain(std::string text);
    /// Complains of whatever the action throws.
    void attempt(const std::function<void()>& action);

    void restart(Change change = Change::View);
    void set_paused(bool pause);
    void set_target(std::optional<std::uint32_t> spp);
    /// Whether the picture has the layers that guide the denoiser. It gets them at the next restart.
    bool has_passes() const { return shown_settings_.denoise; }

    /// If `change` throws InputError, its reason is left in `refusal`.
    void edit(const std::function<void(Shot&)>& change);
    /// Puts it `offset` through the scene from where the numbers `from` would have it.
    void move(Item item, Vec3 from, Vec3 offset);
    void set_look(const Look& look);
    void set_environment(const Environment& environment);
    void set_ground(bool ground);
    /// If it is the only model, the ground and the view are fitted to it again.
    void set_up_axis(std::size_t model, Axis up);
    void step_history(Document::Step step);
    /// It is never 0, and changes whenever more than the view does.
    std::uint64_t contents_version() const { return contents_version_; }

    /// The shot's scene, at the frame on show. It lasts until the next change, as do the marks.
    const Scene& shown_scene();
    const Marks& marks();
    void select(std::optional<Item> item, std::optional<Item> material = {});
    /// Lets go of it, if it is selected already.
    void select_at(PicturePoint point);
    void focus_at(PicturePoint point);

    /// The camera on show, with its target where moves should turn about.
    Camera steerable_camera();
    void set_camera(const Camera& camera);
    void frame_all();
    void frame_selection();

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
    std::optional<Item> selection;
    std::optional<Item> selected_material;  ///< Which of the selection's materials is on show.
    bool picks_focus = false;               ///< The next click on the picture sets the focus.
    std::string refusal;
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
    void frame_bounds(Bounds bounds);
    void show_frame(int number);
    void advance_playback();

    std::function<void()> on_frame_;
    std::future<Arrival> reading_;
    bool reloading_ = false;
    std::future<LoadedScene> reading_environment_;
    std::future<std::vector<Device>> finding_;
    std::list<std::pair<std::filesystem::path, std::future<void>>> writing_;
    std::optional<Change> change_;
    std::uint64_t contents_version_ = 1;
    std::optional<Scene> posed_;
    std::optional<Marks> marks_;
    RenderSettings shown_settings_;
    std::uint64_t version_ = 0;
    std::uint64_t version_shown_ = 0;
    bool newly_shown_ = false;
    double caught_up_ = 0;  // when the screen last kept up with the changes
    double files_checked_ = 0;
    std::optional<double> played_from_;  // when frame 0 was, or would have been, shown
};

}  // namespace equilux::gui
