#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/io/images/image_set.hpp"
#include "engine/io/mesh/polygon.hpp"
#include "engine/io/mesh/polygons.hpp"
#include "engine/io/mesh/strands.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/ply/ply_file.hpp"

namespace equilux {

namespace {

/// NaN, which build_mesh() turns into zero, for a number that no float can hold.
float narrow(double number) {
    return is_moderate(number) ? static_cast<float>(number) : NAN;
}

/// The places of three properties that belong together.
struct Triple {
    std::array<int, 3> places;

    explicit operator bool() const { return std::ranges::min(places) >= 0; }
    Vec3 in(const PlyRow& row) const {
        return {row.numbers[places[0]], row.numbers[places[1]], row.numbers[places[2]]};
    }
};

class ColourProperties {
public:
    explicit ColourProperties(const PlyElement& element)
        : rgb_{{element.find({"red", "diffuse_red", "r"}), element.find({"green", "diffuse_green", "g"}),
                element.find({"blue", "diffuse_blue", "b"})}} {
        const PlyType type = rgb_ ? element.properties[rgb_.places[0]].type : PlyType::Float32;
        full_ = type == PlyType::Uint16 ? 65535 : type < PlyType::Float32 ? 255 : 1;
    }

    void read(const PlyRow& row, std::vector<Float4>& colours) const {
        if (!rgb_) return;
        const Vec3 colour = rgb_.in(row) * (1 / full_);
        colours.push_back({narrow(colour.x), narrow(colour.y), narrow(colour.z), 1});
    }

private:
    Triple rgb_;
    double full_;
};

class PlyReader {
public:
    explicit PlyReader(Import& import) : import_(import), file_(import) {}

    Model read() && {
        require_faces();
        read_comments();
        for (const PlyElement& element : file_.elements()) {
            if (element.name == "vertex" && faces_.positions.empty()) {
                read_vertices(element);
            } else if ((element.name == "face" || element.name == "tristrips") && element.count > 0 &&
                       faces_.corner_counts.empty()) {
                read_faces(element);
            } else {
                skip(element);
            }
        }
        if (!faces_.normals.empty()) faces_.normal_indices = faces_.position_indices;
        if (!corner_uvs_.empty()) {
            faces_.uvs = std::move(corner_uvs_);
        } else {
            faces_.uv_indices = faces_.uvs.empty() ? std::vector<std::uint32_t>() : faces_.position_indices;
        }
        if (!faces_.colours.empty()) faces_.face_colours.clear();
        decode_srgb_colours(faces_.colours);
        decode_srgb_colours(faces_.face_colours);

        Model model;
        add_materials(model);
        add_only_mesh(std::move(faces_), import_, model);
        return model;
    }

    Strands read_points() && {
        read_comments();
        for (const PlyElement& element : file_.elements()) {
            if (element.name == "vertex") {
                read_vertices(element);
                break;
            }
            skip(element);
        }
        decode_srgb_colours(faces_.colours);
        return {std::move(faces_.positions), std::move(faces_.colours)};
    }

private:
    void skip(const PlyElement& element) {
        for (std::size_t i = 0; !element.properties.empty() && i < element.count; ++i)
            file_.read_row(element, row_);
    }

    void require_faces() const {
        bool has_points = false;
        for (const PlyElement& element : file_.elements()) {
            if ((element.name == "face" || element.name == "tristrips") && element.count > 0) return;
            if (element.find({"f_dc_0", "packed_color"}) >= 0)
                import_.fail(
                    "this is a point cloud of Gaussian splats, which has no triangles to render; export a "
                    "mesh");
            has_points = has_points || (element.name == "vertex" && element.count > 0);
        }
        if (has_points) fail_as_point_cloud(import_);
    }

    void read_comments() {
        for (const std::string& comment : file_.comments()) {
            constexpr std::string_view mark = "texturefile ";
            if (lower_case(comment).starts_with(mark)) textures_.push_back(comment.substr(mark.size()));
            // PLY has no convention, but Blender writes its own axes.
            if (comment.starts_with("Created") && comment.find("Blender") != std::string::npos)
                import_.note_z_up();
        }
    }

    void read_vertices(const PlyElement& element) {
        const Triple position{{element.find({"x"}), element.find({"y"}), element.find({"z"})}};
        const Triple normal{{element.find({"nx", "normal_x"}), element.find({"ny", "normal_y"}),
                             element.find({"nz", "normal_z"})}};
        const int u = element.find({"s", "u", "texture_u", "texture_s"}),
                  v = element.find({"t", "v", "texture_v", "texture_t"});
        const ColourProperties colour(element);
        if (!position) import_.fail("damaged PLY: its vertices have no x, y and z");
        for (std::size_t i = 0; i < element.count; ++i) {
            file_.read_row(element, row_);
            faces_.positions.push_back(position.in(row_));
            colour.read(row_, faces_.colours);
            if (normal)
                faces_.normals.push_back(
                    {narrow(normal.in(row_).x), narrow(normal.in(row_).y), narrow(normal.in(row_).z)});
            if (u >= 0 && v >= 0)
                faces_.uvs.push_back({narrow(row_.numbers[u]), 1 - narrow(row_.numbers[v])});
        }
    }

    void read_faces(const PlyElement& element) {
        const int list = element.find({"vertex_indices", "vertex_index"}, true);
        const int uvs = element.find({"texcoord"}, true), texture = element.find({"texnumber"});
        const ColourProperties colour(element);
        if (list < 0) import_.fail("damaged PLY: its faces have no list of vertex_indices");
        if (element.count > triangle_limit) import_.fail("more triangles than the limit of 100 million");
        const bool are_strips = element.name == "tristrips";
        for (std::size_t i = 0; i < element.count; ++i) {
            file_.read_row(element, row_);
            const std::vector<double>& corners = row_.lists[list];
            if (are_strips) {
                add_strips(corners);
            } else if (corners.size() < 3) {
                import_.warn("faces with fewer than three corners are left out");
            } else {
                add_face(corners);
                colour.read(row_, faces_.face_colours);
                if (uvs >= 0) add_corner_uvs(row_.lists[uvs], corners.size());
                if (texture < 0 || textures_.empty()) continue;
                const double number = row_.numbers[texture];
                faces_.materials.push_back(number >= 0 && number < static_cast<double>(textures_.size())
                                               ? static_cast<std::uint32_t>(number)
                                               : 0);
            }
        }
    }

    void add_face(std::span<const double> corners) {
        if (corners.size() > polygon_corner_limit)
            import_.fail("a face has more corners than the limit of 10000");
        for (const double index : corners) {
            if (!contains(Range{0, UINT32_MAX}, index) || index != std::floor(index))
                import_.fail("vertex index {} of face {} is out of range", index,
                             faces_.corner_counts.size() + 1);
            faces_.position_indices.push_back(static_cast<std::uint32_t>(index));
        }
        faces_.corner_counts.push_back(static_cast<std::uint16_t>(corners.size()));
    }

    /// An index of -1 ends a strip.
    void add_strips(std::span<const double> indices) {
        for (std::size_t last = 0, length = 0; last < indices.size(); ++last) {
            length = indices[last] == -1 ? 0 : length + 1;
            const std::size_t even = 1 - length % 2;
            if (length >= 3)
                add_face(std::array{indices[last - 2 + even], indices[last - 1 - even], indices[last]});
        }
    }

    void add_corner_uvs(std::span<const double> numbers, std::size_t corners) {
        for (std::size_t i = 0; i < corners; ++i) {
            const bool is_given = numbers.size() == 2 * corners;
            faces_.uv_indices.push_back(is_given ? static_cast<std::uint32_t>(corner_uvs_.size()) : no_index);
            if (is_given) corner_uvs_.push_back({narrow(numbers[2 * i]), 1 - narrow(numbers[2 * i + 1])});
        }
    }

    void add_materials(Model& model) {
        if (faces_.materials.empty())
            textures_.resize(std::min<std::size_t>(textures_.size(), faces_.uvs.empty() ? 0 : 1));
        std::vector<ImageSource> sources;
        sources.reserve(textures_.size());
        for (const std::string& name : textures_)
            sources.push_back({name, import_.find(import_.path(), name)});
        ImageSet images(import_);
        images.decode_ahead(sources);
        model.materials.assign(std::max<std::size_t>(sources.size(), 1), default_material(faces_));
        for (std::size_t i = 0; i < sources.size(); ++i) {
            model.materials[i].colour_texture.image = images.add(sources[i], model.images);
            if (!model.materials[i].colour_texture) continue;
            // A scan's colours are a coarser copy of its texture, and no tint for it.
            model.materials[i].colour = {1, 1, 1};
            faces_.colours.clear();
            faces_.face_colours.clear();
        }
    }

    Import& import_;
    PlyFile file_;
    PlyRow row_;
    Polygons faces_;
    std::vector<Float2> corner_uvs_;
    std::vector<std::string> textures_;
};

}  // namespace

Model read_ply(Import& import) {
    return PlyReader(import).read();
}

Strands read_ply_points(Import& import) {
    return PlyReader(import).read_points();
}

}  // namespace equilux
