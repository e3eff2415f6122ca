#pragma once

#include "engine/io/blend/message.hpp"
#include "engine/io/blend/movements.hpp"
#include "engine/scene/scene_store.hpp"

namespace equilux::blender {

/// Meshes, images and panoramas arrive once, each with a key, and a scene then names them. Packing knows them
/// by their addresses, so a later scene costs only what has changed. Every call throws InputError.
class SceneReceiver {
public:
    /// A file's meshes may be given other materials, so they hold their texture coordinates as any model's
    /// do.
    explicit SceneReceiver(bool is_for_file = false) : is_for_file_(is_for_file) {}

    void add_mesh(const Message& message);
    void add_image(const Message& message);
    void add_panorama(const Message& message);
    /// Forgets whatever this scene does not name.
    void set_scene(const Message& message);

    /// Without its camera.
    const Scene& scene() const { return scene_; }
    /// For a file, whose scene has no motion until its models are joined.
    const Movements& movements() const { return movements_; }

private:
    struct StoredMesh {
        SharedList<Mesh> only;  // or none, for grids that hold nothing
        std::size_t material_count = 0;
    };
    struct Resources {
        std::map<std::string, StoredMesh> meshes;
        std::map<std::string, std::shared_ptr<const TextureImage>> images;
        std::map<std::string, std::shared_ptr<const ShaderGraph>> graphs;  // by their JSON
        std::map<std::string, std::shared_ptr<const EnvironmentMap>> panoramas;
    };

    /// Null if the owner has none. `label` names the owner in an error.
    std::shared_ptr<const ShaderGraph> graph_of(const Json& owner, const std::string& label, Resources& used);
    MeshMaterial material_of(const Json& source, std::string_view kind, Resources& used);

    bool is_for_file_;
    Resources resources_;
    SceneStore store_;
    std::vector<std::pair<Item, std::size_t>> shapes_;  // each with a digest of what it was made from
    Scene scene_;
    Movements movements_;
};

}  // namespace equilux::blender
