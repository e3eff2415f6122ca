#pragma once

#include "engine/io/collada/collada_document.hpp"
#include "engine/io/interchange/source_mesh.hpp"

namespace equilux::collada {

struct Geometry {
    SourceMesh mesh;                        ///< Its sets of coordinates are named by their numbers.
    std::vector<std::string_view> symbols;  ///< Of each slot's material.
    std::vector<std::pair<std::string_view, Transform>> joints;  ///< Each one's name and inverse bind matrix.
    Transform bind_shape;
    Element weight_source;  ///< Of its shapes.
    std::vector<double> shape_weights;
};

/// Of a <geometry>, or a <controller> that skins or morphs one.
Geometry read_geometry(const Document& document, Element source);

}  // namespace equilux::collada
