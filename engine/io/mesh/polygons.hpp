#pragma once

#include <cstdint>
#include <vector>

#include "engine/io/import.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

/// A corner's index for an attribute that it does not have.
inline constexpr std::uint32_t no_index = ~0U;

/// The smoothing group of faces whose file does not say which edges are smooth. Group 0 is flat.
inline constexpr std::uint32_t unstated_smoothing = 2'000'000'000;

/// Faces as every format but glTF gives them, with an index of its own for each attribute.
struct Polygons {
    std::vector<Vec3> positions;
    std::vector<Float4> colours;  ///< Linear. Without `colour_indices`, none or one for each position.
    std::vector<Float3> normals;  ///< Of any length.
    std::vector<Float2> uvs;      ///< With v counted from the top.

    // For each corner of each face in turn. All but the first may be empty.
    std::vector<std::uint32_t> position_indices, normal_indices, uv_indices, second_uv_indices,
        colour_indices;

    // For each face. All but the first may be empty.
    std::vector<std::uint16_t> corner_counts;
    std::vector<std::uint32_t> materials, smoothing_groups;
    std::vector<Float4> face_colours;
    std::vector<std::uint8_t> back_to_back;  ///< As in Mesh.

    bool is_deformed = false;  ///< Positions that coincide may yet move apart.
};

struct BuiltMesh {
    Mesh mesh;
    /// What the positions are measured from. It is not zero for a model that lies so far off, as at map
    /// coordinates, that floats would lose its shape.
    Vec3 origin;
    std::vector<std::uint32_t>
        sources;  ///< For each vertex of a mesh that is deformed, its position's index.
};

/// BuiltMesh::origin, for positions within those bounds.
Vec3 origin_for(const Bounds& bounds);

void require_moderate_vertex(Vec3 point, const Import& import);

/// Cuts the faces into triangles, and supplies the normals that they lack. Refuses an index that is out of
/// range and a position that is not finite; any other attribute that is not finite becomes zero.
BuiltMesh build_mesh(Polygons polygons, const Import& import);

/// Fills in `back_to_back` if any face is repeated in reverse, as some programs do to give it two sides.
void find_back_to_back(Polygons& polygons);

/// Stands a model upright whose file has z up.
inline constexpr Transform z_up_to_y_up{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {}};

/// Adds the faces, if there are any, as the model's one mesh and instance.
void add_only_mesh(Polygons polygons, const Import& import, Model& model);

/// Makes colours linear that are sRGB, as fractions or, as some scanners write them, from 0 to 255.
void decode_srgb_colours(std::vector<Float4>& colours);

[[noreturn]] void fail_as_point_cloud(const Import& import);

/// The material of faces that name none. It is white beneath colours, which multiply it.
MeshMaterial default_material(const Polygons& polygons);

}  // namespace equilux
