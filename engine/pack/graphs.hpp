#pragma once

#include "engine/pack/textures.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/shader_graph.hpp"
#include "kernels/graph/point.h"

namespace equilux {

/// Adds it to the end of `table`, and its images to the texels. Returns its first row, or NO_PROGRAM if it is
/// empty.
kernel::uint pack_program(const GraphProgram& program, Table& table, PackedImages& images,
                          PackedScene& packed, Tables& tables);

/// Turns on all that any graph may need, adds their images to the texels, and packs the world's program.
void start_graphs(const Scene& scene, PackedImages& images, PackedScene& packed, Tables& tables);

/// With no attributes. `place` is relative to the anchor, and `number` is what its random value goes by.
kernel::GraphObject graph_object(const Transform& place, const Bounds& texture_space, std::uint32_t number);

/// Runs programs on the host, with no camera and no rays. The tables must not change meanwhile.
class GraphRunner {
public:
    GraphRunner(const PackedScene& packed, const Tables& tables) : anchor_(packed.anchor), tables_(tables) {}

    /// A point that a ray in this direction has reached, and that faces it.
    kernel::GraphPoint point_at(Vec3 position, Vec3 direction) const;
    /// Seen head-on from outside. The triangle must not be instanced.
    kernel::GraphPoint point_on(const kernel::Triangle& triangle, const kernel::GraphObject& object, float u,
                                float v) const;
    /// Its emission, or its vector along the scene's axes.
    Vec3 light(const kernel::float4* program, kernel::GraphPoint point) const;
    Vec3 vector(const kernel::float4* program, kernel::GraphPoint point) const;

private:
    Vec3 anchor_;
    const Tables& tables_;
};

/// What the world's graph gives in each direction, for the sampling of its light.
std::shared_ptr<const EnvironmentMap> world_map(const ShaderGraph& graph, const PackedScene& packed,
                                                const Tables& tables);

}  // namespace equilux
