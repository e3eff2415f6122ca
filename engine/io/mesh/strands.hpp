#pragma once

// Curves and points from files, which do not say how thick they are.

#include "engine/io/import.hpp"

namespace equilux {

struct Strands {
    std::vector<Vec3> positions;
    std::vector<Float4> colours;              ///< Linear. None, or one for each position.
    std::vector<std::uint32_t> point_counts;  ///< Of each curve in turn.
};

/// Curves are its `l` elements. Points are its `p` elements, or without those all of its vertices.
Strands read_obj_strands(Import& import, MeshShape shape);
Strands read_ply_points(Import& import);

struct StrandStyle {
    MeshShape shape = MeshShape::Triangles;
    float radius = 0;
    float tip_radius = 0;  ///< At the last point of each curve.

    friend auto operator<=>(const StrandStyle&, const StrandStyle&) = default;
};

Model read_strands(Import& import, const StrandStyle& style);

/// The style that read_strands() made the mesh with.
StrandStyle style_of(const Mesh& mesh);

}  // namespace equilux
