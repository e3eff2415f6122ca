#pragma once

#include "engine/io/collada/collada_animations.hpp"
#include "engine/io/collada/collada_document.hpp"
#include "engine/io/interchange/model_builder.hpp"
#include "engine/io/interchange/source_mesh.hpp"
#include "engine/io/interchange/stated_materials.hpp"

// What a node can hold. Whatever a clip can change of a camera or a lamp is set by its tracks, even at rest.

namespace equilux::collada {

NodeCamera read_camera(const Document& document, Element source);
Track lens_track(const Document& document, Element source, Clip& clip);

/// Nothing for an ambient light.
std::optional<std::pair<SceneLamp, Falloff>> read_lamp(const Document& document, Element source);
/// `factor` multiplies its intensity.
Track lamp_track(const Document& document, Element source, double factor, Clip& clip);

/// Its maps name their sets of coordinates by the symbols that each instance binds.
StatedMaterial read_material(Document& document, Element material);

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
