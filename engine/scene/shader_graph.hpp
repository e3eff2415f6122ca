#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/scene/model.hpp"

namespace equilux {

struct NodeType;

struct NodeOutput {
    int node = -1;  ///< Into ShaderGraph::nodes; -1 for none.
    int output = 0;

    explicit operator bool() const { return node >= 0; }
};

/// With neither a link nor a value, it has its default.
struct NodeInput {
    NodeOutput link;
    std::optional<Float3> value;  ///< A number is in all three.
};

struct GraphNode {
    std::string name;
    const NodeType* type = nullptr;
    std::vector<NodeInput> inputs;  ///< One for each of its type's.
    std::vector<Float4> table;
    std::vector<std::array<float, 5>> stops;  ///< If a ramp's table is made from them: a position and RGBA.
    std::string attribute;
    std::shared_ptr<const TextureImage> image;
    std::string source;  ///< The file or key of its image.
};

enum class DisplacementMethod { Bump, Displacement, Both };

/// Rows for the machine in kernels/graph. It is empty if it would give nothing.
struct GraphProgram {
    /// Where a kernel::Texture is to be written.
    struct ImageSlot {
        std::size_t row;
        Texture texture;
        const TextureImage* image;
        bool is_srgb;
    };

    std::vector<Float4> rows;
    std::vector<ImageSlot> images;
};

/// What a graph's volume reads, and gives.
struct VolumeTraits {
    bool varies = false;                      ///< From place to place, even with no grids.
    std::set<std::uint32_t> read_attributes;  ///< The ids of the grids or properties that it may read.
    bool reads_placement = false;             ///< So two copies of a mesh may differ.
    bool reads_camera = false;
    bool differs_by_ray =
        false;  ///< By its kind, or by the chance that picks one of several phase functions.
    bool glows = false;
};

/// What a graph may do, as far as its constants tell.
struct GraphTraits {
    bool is_translucent = false;  ///< A lobe lets light through.
    bool has_glass = false, has_smooth_glass = false;
    bool has_narrow_lobe = false, has_strong_narrow_lobe = false;  ///< As for SURFACE_CASTER.
    bool depends_on_path = false;       ///< So it would not treat a photon as it does the camera's ray.
    bool depends_on_direction = false;  ///< As a world.
    bool emission_needs_rays = false;   ///< So a light's sample could not tell how bright it is.
    bool has_subsurface = false, has_bumpy_subsurface = false, has_hair = false, has_holdout = false;
    bool has_no_surface = false;  ///< Every ray goes through unchanged.
    VolumeTraits volume;
    std::optional<Rgb> even_emission;  ///< If it is the same everywhere; black if there is none.
};

/// Nodes, their links and their constants. It is never changed once it is compiled.
struct ShaderGraph {
    std::vector<GraphNode> nodes;
    NodeOutput surface, volume, displacement;
    std::map<std::string, NodeOutput> aovs;  ///< Values that can be asked for as passes.
    DisplacementMethod displacement_method = DisplacementMethod::Bump;
    double edge_length = 0;  ///< Longer edges are split before they are displaced, unless it is 0.
    bool z_up = false;       ///< Its world has Blender's axes.
    std::shared_ptr<const ShaderGraph> unedited;  ///< As it was read, once a constant has been changed.
    std::vector<std::filesystem::path> files;     ///< That it and its images were read from.

    // compile_graph() works these out.
    GraphProgram surface_program, shadow_program, emission_program, displacement_program, volume_program;
    GraphTraits traits;
};

}  // namespace equilux
