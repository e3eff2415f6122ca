#pragma once

#include <filesystem>
#include <future>
#include <optional>

#include "engine/live/undo_history.hpp"
#include "engine/options/settings.hpp"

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

/// The shot on show, its earlier states, and its file.
class Document {
public:
    enum class Step { Undo, Redo };

    explicit Document(Arrival arrival);

    /// Empty for the built-in scene.
    const std::filesystem::path& path() const { return options_.scene; }
    std::string name() const;
    const RenderSettings& options() const { return options_; }
    /// What those options gave, or what was last saved.
    const Scene& original() const { return original_.scene; }
    /// As the file has it, whatever the options said.
    const Look& file_look() const { return file_look_; }
    /// Whether anything differs from what was opened or last saved.
    bool edited() const;
    /// Whether there are edits that refresh() would lose: those to spheres, lamps and models.
    bool objects_edited() const;
    /// Whether the file has changed since it was last read with success.
    bool outdated() const { return outdated_; }
    /// The length by which moves are measured.
    double scale() const { return scale_; }
    /// How far in front of the eye moves turn about.
    double reach() const { return reach_; }
    /// The rotation that makes an axis of a model's file point up.
    Vec3 upright_rotation(std::size_t model, Axis up) const { return turn_upright(up, has_z_up_[model]); }

    /// Takes the file's new contents, but keeps the user's camera, environment, ground, look and light paths
    /// wherever the file's have not changed.
    void refresh(Arrival arrival);
    /// True once for each change of the scene's files, when they have stopped changing.
    bool file_changed();
    void save(const std::filesystem::path& path);

    /// Must follow each change to `shot`.
    void touch();
    /// Makes one step of all the changes since the last.
    void end_step(double seconds);
    bool can_take(Step step) const;
    void take(Step step, double seconds);

    /// Returns false, and does nothing, for a camera that no scene may have.
    bool set_camera(const Camera& camera);
    /// Jumps to a camera of the file's.
    void use_camera(const Camera& camera);

    Shot shot;

private:
    RenderSettings options_;
    Shot original_;
    Look file_look_;
    std::vector<bool> has_z_up_;
    UndoHistory history_;
    double scale_;
    double reach_;
    mutable std::optional<bool> edited_;  // comparing a million spheres is too slow for every frame
    bool step_open_ = false;
    bool outdated_ = false;
    Stamps stamps_, latest_stamps_;
};

}  // namespace equilux::gui
