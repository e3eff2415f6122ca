#pragma once

#include <filesystem>
#include <future>
#include <optional>

#include "engine/io/load.hpp"
#include "engine/session/settings.hpp"

namespace equilux::gui {

/// When each of a scene's files was last written, and its size.
using Stamps = std::vector<std::pair<std::filesystem::file_time_type, std::uintmax_t>>;

/// A scene just read, which has yet to replace the one on show.
struct Arrival {
    RenderSettings options;  ///< It was read with these.
    LoadedScene loaded;
    double scale = 1;
    Stamps stamps;
};

/// Reads the options' scene on another thread.
std::future<Arrival> read_scene(const RenderSettings& options);

/// The scene on show, and its file.
class Document {
public:
    explicit Document(Arrival arrival);

    /// Empty for the built-in scene.
    const std::filesystem::path& path() const { return options_.scene; }
    std::string name() const;
    const RenderSettings& options() const { return options_; }
    /// What those options gave, or what was last saved.
    const Scene& original() const { return original_; }
    /// Whether a sphere differs from the file. The camera, the environment and the like are settings.
    bool edited() const { return edited_; }
    /// Whether the file has changed since it was last read with success.
    bool outdated() const { return outdated_; }
    /// The length by which moves are measured.
    double scale() const { return scale_; }

    /// Takes the file's new contents, but keeps the user's settings wherever the file's have not changed.
    void refresh(Arrival arrival);
    /// True once for each change of the scene's files, when they have stopped changing.
    bool file_changed();
    void save(const std::filesystem::path& path);

    void set_sphere(std::size_t index, const Sphere& sphere);
    /// The camera, with its target where moves should turn about.
    Camera steerable_camera() const;
    /// Returns false, and does nothing, for a camera that no scene may have.
    bool set_camera(const Camera& camera);
    /// Jumps to a camera of the file's.
    void use_camera(const Camera& camera);

    Scene scene;

private:
    RenderSettings options_;
    Scene original_;
    double scale_;
    double reach_;
    bool edited_ = false;
    bool outdated_ = false;
    Stamps stamps_, latest_stamps_;
};

}  // namespace equilux::gui
