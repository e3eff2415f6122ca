#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "engine/io/interchange/source_mesh.hpp"
#include "engine/io/interchange/stated_materials.hpp"

namespace equilux {

inline constexpr std::size_t node_depth_limit = 1000;

/// A mesh at a node.
struct MeshUse {
    struct Slot {
        std::uint32_t material = 0;
        std::map<std::string, std::string> uv_sets;  ///< The mesh's names for those that the material uses.
    };

    std::size_t node = 0;
    const SourceMesh* mesh = nullptr;  ///< It must last until add_parts().
    std::vector<Slot> slots;           ///< At least one. The first serves any that are missing.
    Transform placement;               ///< Within the node.
    Skin skin;
    /// Parts are numbered in the order of this, and then of their uses. Saved edits rely on those numbers.
    std::size_t rank = 0;
};

/// A lamp's light is divided by constant + linear d + quadratic d^2, at d metres.
struct Falloff {
    double constant = 0, linear = 0, quadratic = 1;
};

/// Makes a Model of what an FBX or COLLADA file holds. The nodes come first, then what stands at them, then
/// add_parts() and finish().
class ModelBuilder {
public:
    explicit ModelBuilder(Import& import) : import_(import) {}

    std::size_t add_node(std::string name, int parent, const Transform& transform);
    std::uint32_t add_material(StatedMaterial material);
    /// For faces that name none.
    std::uint32_t default_material();
    void add_mesh(MeshUse use) { uses_.push_back(std::move(use)); }
    /// These give it a node of its own, at `placement` within `node`, and return that.
    std::size_t add_camera(std::size_t node, const Transform& placement, NodeCamera camera);
    std::size_t add_lamp(std::size_t node, const Transform& placement, const SceneLamp& lamp,
                         Falloff falloff);

    void add_parts();
    /// The nodes of the parts that a use was cut into. Uses count from 0, as they were added.
    const std::vector<int>& parts_of(std::size_t use) const { return parts_[use]; }

    /// Flattens the model. Only animations are added afterwards.
    void finish();
    /// What finish() has multiplied a lamp's intensity by.
    double lamp_factor(int light) const { return lamp_factors_[light]; }

    /// Refuses the file if all that has been counted is too much for its size.
    void count_bytes(std::size_t bytes) { import_.check_expansion(bytes_ += static_cast<double>(bytes)); }

    Model model;

private:
    /// The faces of one slot, as the numbers of each and of its first corner.
    using SlotFaces = std::pair<std::uint32_t, std::vector<std::pair<std::size_t, std::size_t>>>;

    const std::vector<SlotFaces>& slots_of(const SourceMesh& mesh);
    std::vector<int> uv_sets_for(const SourceMesh& mesh, const SlotFaces& faces, const MeshUse::Slot& slot);
    const Instance& mesh_of(const SourceMesh& source, const SlotFaces& faces, const MeshUse::Slot& slot);
    std::uint32_t material_under(Polygons& faces, std::uint32_t material);
    Node part_node(const MeshUse& use, const Instance& part);

    Import& import_;
    std::vector<StatedMaterial> materials_;
    std::vector<UvSetNames> uv_set_names_;
    std::optional<std::uint32_t> default_material_;
    std::vector<MeshUse> uses_;
    std::vector<std::vector<int>> parts_;
    std::vector<Falloff> falloffs_;
    std::vector<double> lamp_factors_;
    std::map<const SourceMesh*, std::vector<SlotFaces>> slots_;
    std::map<std::tuple<const SlotFaces*, std::uint32_t, std::vector<int>>, Instance> meshes_;
    std::size_t triangle_count_ = 0;
    double bytes_ = 0;
};

}  // namespace equilux
