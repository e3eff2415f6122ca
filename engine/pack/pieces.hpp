#pragma once

#include <map>
#include <memory>

#include "engine/pack/bvh.hpp"
#include "engine/pack/materials.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

/// What would take a pass over a mesh's triangles to find out again.
struct MeshSummary {
    Bounds bounds;
    std::vector<std::uint32_t> materials;  ///< Those that it uses.
    std::vector<Box> material_boxes;       ///< Around the triangles of each of those.
};

Box placed_box(const Box& box, const Transform& place);

using MeshSummaries = std::map<const Mesh*, std::shared_ptr<const MeshSummary>>;

/// Of every mesh that the scene shows. Those in `known` are not worked out again.
MeshSummaries summarise_meshes(const Scene& scene, const MeshSummaries& known);

/// All that a triangle's record and its vertices take from its material.
struct MaterialUse {
    std::uint32_t index = 0;  ///< In the table.
    int flags = 0;
    bool glows = false;
    std::optional<Texture> tangent_map;  ///< Its coordinates give the tangents that the mesh lacks.
    bool takes_vertex_colours = true;    ///< Not so a material that replaces the model's own.

    friend bool operator==(const MaterialUse&, const MaterialUse&) = default;
};

/// One copy of a mesh in the tables. Either it lies in the world's space, or it lies in its own and is
/// instanced.
struct Piece {
    const Mesh* mesh = nullptr;
    std::shared_ptr<const MeshSummary> summary;
    std::shared_ptr<const std::vector<MaterialUse>> materials;  ///< For each of its model's.
    Transform place;
    std::vector<Transform> instances;
    std::uint32_t steps =
        1;  ///< Each instance that moves is this many of `instances`, one for each shutter step.

    /// For each of `instances`, or for `place`: its place among all the instances of the scene's models.
    std::vector<std::uint32_t> objects;

    std::uint32_t number = 0, first_triangle = 0, first_vertex = 0;

    bool is_instanced() const { return !instances.empty(); }
    std::span<const Transform> places() const { return is_instanced() ? instances : std::span(&place, 1); }
    bool deforms() const { return !mesh->keys.empty(); }
    /// Triangles that keep their shape. Only those can share a tree, be sampled as lights, or carry photons.
    bool is_plain() const { return mesh->shape == MeshShape::Triangles && !deforms(); }
    /// How many copies of its triangles and vertices the tables have.
    std::size_t key_count() const { return std::max<std::size_t>(mesh->keys.size(), 1); }
    /// Whether any material that it uses has this SURFACE_ flag.
    bool has_flag(int flag) const;
    bool glows() const;
    bool has_materials_of(const Piece& other) const;
};

/// Packs the scene's materials, and lays its meshes out. The layout depends on nothing but the scene, so that
/// a triangle's id does not either.
std::vector<Piece> lay_out_pieces(const Scene& scene, const MeshSummaries& summaries, PackedImages& images,
                                  PackedScene& packed, Tables& tables);

/// The boxes of a piece's triangles, segments or points, while it goes from one key to another.
PrimitiveBoxes boxes_of(const Piece& piece, std::size_t first_key, std::size_t last_key, BuildEffort effort,
                        const Tables& tables);

/// These write a piece's part of a table, which must be long enough.
void write_vertices(const Piece& piece, std::size_t rows_each, Table& vertices);
void write_triangles(const Piece& piece, Table& triangles);
/// Both for every piece, on several threads.
void write_pieces(std::span<const Piece> pieces, std::size_t rows_each, Tables& tables);

}  // namespace equilux
