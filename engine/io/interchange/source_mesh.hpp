#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/io/mesh/polygons.hpp"

namespace equilux {

/// A mesh as an FBX or COLLADA file has it, before it is cut into parts of one material each.
struct SourceMesh {
    struct UvSet {
        std::string name;
        std::vector<std::uint32_t> indices;  ///< For each corner, into the faces' uvs.
    };
    struct JointWeight {
        std::uint32_t position = 0, joint = 0;
        float weight = 0;
    };
    struct Offset {
        std::uint32_t position = 0;
        Float3 offset{};
    };
    using Shape = std::vector<Offset>;

    std::string name;
    Polygons
        faces;  ///< Their materials are slots, which each use of the mesh fills. Their uv indices are unused.
    std::vector<UvSet> uv_sets;
    std::vector<JointWeight> weights;  ///< In the order of their positions.
    std::vector<Shape> shapes;
};

/// `sources` has the source's position for each of the mesh's vertices. The skin's joint 0 is for the
/// vertices that have no weights, so the source's joints count from 1.
void add_influences(const SourceMesh& source, std::span<const std::uint32_t> sources, Mesh& mesh);

/// Adds a morph target for each shape, and calls `count` with the bytes that each will take.
void add_morph_targets(const SourceMesh& source, std::span<const std::uint32_t> sources, Mesh& mesh,
                       const std::function<void(std::size_t)>& count);

}  // namespace equilux
