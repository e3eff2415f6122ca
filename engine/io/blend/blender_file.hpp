#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "engine/io/import.hpp"

namespace equilux::blender {

/// What holds for all of a file's frames.
struct Outline {
    int first_frame = 0, last_frame = 0, current_frame = 0;
    std::vector<std::string> cameras;  ///< The scene's own comes first.
    bool has_world = false;
    double aspect = 0;                           ///< Of the picture.
    std::map<std::string, std::string> options;  ///< By the command line's names, and as they are typed.
    std::vector<std::filesystem::path> referenced_files;
};

struct Frame {
    std::shared_ptr<const Model> model;  ///< It may have no instances.
    std::optional<NamedCamera> camera;
    Environment environment;
    std::optional<MeshMaterial> atmosphere;
    std::map<std::string, LightGroup> light_groups;
    int max_medium_bounces = 0;
    std::shared_ptr<const Motion> motion;
};

/// A file that is open in Blender. Its calls throw as Converter::ask() does, with the file's name, and any
/// thread may make them.
class BlenderFile {
public:
    BlenderFile(Import& import, std::string format);
    ~BlenderFile();

    const Outline& outline() const { return outline_; }
    /// `camera` is a place in the outline's list, or -1 for the scene's own at that frame. Blender sends only
    /// the meshes and images that the last frame lacked.
    Frame read(int frame, int camera, std::vector<std::string>& warnings);
    /// Ends Blender, to free its memory. The next reading starts another.
    void close();

private:
    struct Connection;

    auto guarded(const auto& work);
    Outline open();
    void disconnect();
    Frame receive(int frame, int camera, Import& import);

    std::filesystem::path name_, path_;
    std::string format_;
    std::mutex mutex_;
    std::unique_ptr<Connection> connection_;
    std::set<std::string> notes_;
    Outline outline_;
};

}  // namespace equilux::blender
