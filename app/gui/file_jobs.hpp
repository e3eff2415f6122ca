#pragma once

#include <list>

#include "app/gui/document.hpp"

namespace equilux::gui {

class Application;

/// Reads and writes the window's files. The slow ones are done on other threads.
class FileJobs {
public:
    explicit FileJobs(Application& app) : app_(app) {}
    /// Waits for the images that are being written.
    ~FileJobs();

    /// Takes in what has been read or written, and reloads a scene whose files have changed. Throws if the
    /// first scene is unusable.
    void update();
    bool busy() const { return reading_.valid() || reading_environment_.valid() || !writing_.empty(); }
    /// Says what is being read, if anything is.
    std::string hold_up() const;

    /// Reads the options' scene, unless that has begun.
    void open_first_scene();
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

private:
    void open_environment(const std::filesystem::path& path);
    void receive_environment();
    void receive_scene();
    void adopt(Arrival arrival, bool same_scene);
    void take_defaults(const LoadedScene& loaded);
    void receive_images();

    Application& app_;
    std::future<Arrival> reading_;
    bool reloading_ = false;
    std::future<LoadedScene> reading_environment_;
    std::list<std::pair<std::filesystem::path, std::future<void>>> writing_;
    double checked_ = 0;
    std::map<std::string, std::string> defaults_;  // of the scene's file
    RenderSettings before_defaults_;
};

}  // namespace equilux::gui
