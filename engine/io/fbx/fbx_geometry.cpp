#include "engine/io/fbx/fbx_geometry.hpp"

#include <algorithm>
#include <utility>

#include "engine/io/mesh/polygon.hpp"

namespace equilux::fbx {

namespace {

std::uint32_t to_index(double number) {
    return number >= 0 && number < no_index ? static_cast<std::uint32_t>(number) : no_index;
}

class GeometryReader {
public:
    GeometryReader(const Document& document, const Object& source)
        : import_(document.import()), file_(document.file()), source_(source) {}

    Geometry read() && {
        geometry_.mesh.name = source_.name;
        const std::vector<double> numbers = file_.numbers(source_.child("Vertices"));
        for (std::size_t i = 0; i + 2 < numbers.size(); i += 3)
            faces_.positions.push_back({numbers[i], numbers[i + 1], numbers[i + 2]});
        read_faces();
        read_attributes();
        find_back_to_back(faces_);
        read_skin();
        read_shapes();
        if (!source_.inputs("Deformer", "VertexCacheDeformer").empty())
            warn("animations from cache files are left out");
        if (source_.child("Smoothness").value().integer > 1)
            warn("subdivision is left out, so a mesh shows its cage");
        return std::move(geometry_);
    }

private:
    /// Where a corner that is kept stands in the file.
    struct Corner {
        std::uint32_t number, polygon;
    };

    void warn(const std::string& cause) {
        const auto& owners = source_.destinations;
        import_.warn_about("mesh",
                           source_.name.empty() && !owners.empty() ? owners[0].object->name : source_.name, 0,
                           cause);
    }

    /// A polygon's last index has its bits inverted.
    void read_faces() {
        const std::vector<double> indices = file_.numbers(source_.child("PolygonVertexIndex"));
        const std::vector<double> holes = file_.numbers(source_.child("LayerElementHole").child("Hole"));
        for (std::uint32_t end = 1, first = 0, polygon = 0; end <= indices.size(); ++end) {
            if (indices[end - 1] >= 0 && end < indices.size()) continue;
            const bool is_hole = polygon < holes.size() && holes[polygon] != 0;
            if (end - first > polygon_corner_limit)
                import_.fail("a face has more corners than the limit of 10000");
            if (end - first < 3) import_.warn("points and lines have no surface, and are left out");
            if (end - first >= 3 && !is_hole) {
                faces_.corner_counts.push_back(static_cast<std::uint16_t>(end - first));
                for (std::uint32_t corner = first; corner < end; ++corner) {
                    const double index = indices[corner];
                    faces_.position_indices.push_back(to_index(index < 0 ? -index - 1 : index));
                    corners_.push_back({corner, polygon});
                }
            }
            first = end;
            ++polygon;
        }
    }

    /// For each corner, which of a layer's `count` values it has, plus `first`.
    std::vector<std::uint32_t> indices_in(const Record& layer, std::string_view list, std::size_t count,
                                          std::size_t first = 0) {
        const std::string_view mapping = layer.child("MappingInformationType").value().text;
        const bool is_direct =
            layer.child("ReferenceInformationType").value().text == "Direct" || !layer.child(list);
        const std::vector<double> listed =
            is_direct ? std::vector<double>{} : file_.numbers(layer.child(list));
        const bool by_position = mapping.starts_with("ByVert") || mapping == "ByControlPoint";
        const bool by_polygon = mapping == "ByPolygon", is_same = mapping == "AllSame";
        std::vector<std::uint32_t> indices;
        indices.reserve(corners_.size());
        bool is_short = false;
        for (const auto& [number, polygon] : corners_) {
            std::uint32_t index = by_position  ? faces_.position_indices[indices.size()]
                                  : by_polygon ? polygon
                                  : is_same    ? 0
                                               : number;
            // -1 is for a corner that has none.
            const bool has_none = !is_direct && index < listed.size() && listed[index] < 0;
            if (!is_direct) index = index < listed.size() ? to_index(listed[index]) : no_index;
            is_short |= index >= count && !has_none;
            indices.push_back(index < count ? static_cast<std::uint32_t>(first + index) : no_index);
        }
        if (is_short && count > 0) warn(fmt::format("{} has no value for some corners", layer.name));
        return indices;
    }

    /// For each face, or nothing.
    std::vector<std::uint32_t> face_values(const Record& layer, std::string_view list) const {
        const std::string_view mapping = layer.child("MappingInformationType").value().text;
        const std::vector<double> numbers = file_.numbers(layer.child(list));
        std::vector<std::uint32_t> values;
        if (numbers.empty() || (mapping != "ByPolygon" && mapping != "AllSame")) return values;
        for (std::size_t corner = 0; corner < corners_.size();
             corner += faces_.corner_counts[values.size() - 1])
            values.push_back(
                to_index(numbers[std::min<std::size_t>(corners_[corner].polygon, numbers.size() - 1)]));
        return values;
    }

    void read_attributes() {
        const auto single = [](double number) {
            return is_moderate(number) ? static_cast<float>(number) : 0;
        };
        if (const Record& layer = source_.child("LayerElementNormal")) {
            const std::vector<double> n = file_.numbers(layer.child("Normals"));
            for (std::size_t i = 0; i + 2 < n.size(); i += 3)
                faces_.normals.push_back({single(n[i]), single(n[i + 1]), single(n[i + 2])});
            faces_.normal_indices = indices_in(layer, "NormalsIndex", faces_.normals.size());
        }
        if (const Record& layer = source_.child("LayerElementColor")) {
            const std::vector<double> n = file_.numbers(layer.child("Colors"));
            for (std::size_t i = 0; i + 3 < n.size(); i += 4)
                faces_.colours.push_back({single(n[i]), single(n[i + 1]), single(n[i + 2]), 1});
            decode_srgb_colours(faces_.colours);
            // Maya writes a set that nobody has painted as black.
            if (std::ranges::count(faces_.colours, Float4{0, 0, 0, 1}) < std::ssize(faces_.colours))
                faces_.colour_indices = indices_in(layer, "ColorIndex", faces_.colours.size());
        }
        for (const Record& layer : source_.record->children) {
            if (layer.name != "LayerElementUV") continue;
            import_.check_expansion(4.0 *
                                    static_cast<double>(corners_.size() * geometry_.mesh.uv_sets.size()));
            const std::vector<double> n = file_.numbers(layer.child("UV"));
            if (n.empty()) continue;
            geometry_.mesh.uv_sets.push_back({plain_text(layer.child("Name").value().text, file_),
                                              indices_in(layer, "UVIndex", n.size() / 2, faces_.uvs.size())});
            for (std::size_t i = 0; i + 1 < n.size(); i += 2)
                faces_.uvs.push_back({single(n[i]), single(1 - n[i + 1])});
        }
        faces_.materials = face_values(source_.child("LayerElementMaterial"), "Materials");
        faces_.materials.resize(faces_.corner_counts.size());
        faces_.smoothing_groups = face_values(source_.child("LayerElementSmoothing"), "Smoothing");
    }

    void read_skin() {
        const std::vector<const Object*> skins = source_.inputs("Deformer", "Skin");
        if (skins.empty()) return;
        if (skins.size() > 1) warn("only the first of a mesh's skins is used");
        const std::string_view type = skins[0]->child("SkinningType").value().text;
        if (type == "DualQuaternion" || type == "Blend")
            warn("a skin of dual quaternions is blended linearly");
        for (const Object* cluster : skins[0]->inputs("Deformer", "Cluster")) {
            const std::vector<const Object*> bones = cluster->inputs("Model");
            const std::vector<double> m = file_.numbers(cluster->child("Transform"));
            const std::vector<double> indices = file_.numbers(cluster->child("Indexes")),
                                      weights = file_.numbers(cluster->child("Weights"));
            if (indices.empty()) continue;
            if (bones.empty() || m.size() != 16) {
                warn("a joint with no bone or no bind matrix is left out");
                continue;
            }
            const auto joint = static_cast<std::uint32_t>(geometry_.clusters.size());
            geometry_.clusters.push_back(
                {bones[0],
                 {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}}});
            for (std::size_t i = 0; i < std::min(indices.size(), weights.size()); ++i) {
                if (weights[i] > 0 && is_moderate(weights[i]))
                    geometry_.mesh.weights.push_back(
                        {to_index(indices[i]), joint, static_cast<float>(weights[i])});
            }
        }
        std::ranges::stable_sort(geometry_.mesh.weights, {}, &SourceMesh::JointWeight::position);
    }

    void read_shapes() {
        // Before 7.2, a mesh held its own shapes, and a property for each.
        for (const Record& shape : source_.record->children) {
            if (shape.name == "Shape") add_shape(shape, {}, {&source_, shape.value().text});
        }
        for (const Object* deformer : source_.inputs("Deformer", "BlendShape")) {
            for (const Object* channel : deformer->inputs("Deformer", "BlendShapeChannel"))
                read_channel(*channel);
        }
    }

    void read_channel(const Object& channel) {
        const std::vector<const Object*> shapes = channel.inputs("Geometry", "Shape");
        std::vector<double> peaks = file_.numbers(channel.child("FullWeights"));
        // Blender writes a weight for each vertex there instead.
        const bool has_vertex_weights = shapes.size() == 1 && peaks.size() > 1;
        const std::vector<double> vertex_weights =
            has_vertex_weights ? std::exchange(peaks, {}) : std::vector<double>{};
        peaks.resize(shapes.size(), 100);
        std::ranges::replace_if(peaks, [](double peak) { return peak == 0 || !is_moderate(peak); }, 100);
        std::vector<double> sorted = peaks;
        sorted.push_back(0);
        std::ranges::sort(sorted);
        for (std::size_t i = 0; i < shapes.size(); ++i) {
            const auto same = std::ranges::equal_range(sorted, peaks[i]);
            const double below = same.begin() == sorted.begin() ? peaks[i] : same.begin()[-1];
            const double above = same.end() == sorted.end() ? peaks[i] : *same.end();
            const bool is_positive = peaks[i] > 0;
            add_shape(*shapes[i]->record, vertex_weights,
                      {&channel, "DeformPercent", is_positive ? below : above, peaks[i],
                       is_positive ? above : below, sorted.front(), sorted.back()});
        }
    }

    void add_shape(const Record& source, const std::vector<double>& vertex_weights,
                   const Geometry::ShapeLevels& levels) {
        geometry_.levels.push_back(levels);
        import_.check_expansion(1024.0 * static_cast<double>(geometry_.levels.size()));
        const std::vector<double> indices = file_.numbers(source.child("Indexes")),
                                  n = file_.numbers(source.child("Vertices"));
        SourceMesh::Shape& shape = geometry_.mesh.shapes.emplace_back();
        for (std::size_t i = 0; i < std::min(indices.size(), n.size() / 3); ++i) {
            const double weight = vertex_weights.size() == indices.size() ? vertex_weights[i] / 100 : 1;
            shape.push_back(
                {to_index(indices[i]), to_float3(Vec3{n[3 * i], n[3 * i + 1], n[3 * i + 2]} * weight)});
        }
    }

    Import& import_;
    const RecordFile& file_;
    const Object& source_;
    Geometry geometry_;
    Polygons& faces_ = geometry_.mesh.faces;
    std::vector<Corner> corners_;
};

}  // namespace

Geometry read_geometry(const Document& document, const Object& source) {
    return GeometryReader(document, source).read();
}

}  // namespace equilux::fbx
