#include "engine/io/collada/collada_contents.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "engine/io/mesh/polygon.hpp"

namespace equilux::collada {

namespace {

std::size_t whole(double number) {
    return number >= 0 && number < no_index ? static_cast<std::size_t>(number) : no_index;
}

Transform matrix_of(std::span<const double> numbers) {
    return numbers.size() >= 16 ? product_of(std::array{TransformStep::Matrix}, numbers) : Transform{};
}

std::vector<Vec3> positions_of(const Document& document, Element geometry) {
    const Items<double> items =
        document.numbers_of_source(document.input(geometry.child("mesh").child("vertices"), "POSITION"));
    std::vector<Vec3> positions;
    positions.reserve(items.count());
    for (std::size_t i = 0; i < items.count(); ++i)
        positions.push_back({items.at(i, 0), items.at(i, 1), items.at(i, 2)});
    return positions;
}

class MeshReader {
public:
    MeshReader(const Document& document, Geometry& geometry)
        : document_(document), import_(document.import()), geometry_(geometry) {}

    void read(Element source) {
        geometry_.mesh.name = name_of(source);
        if (!source.child("mesh")) {
            import_.warn_about("geometry", geometry_.mesh.name, 0, "splines and exact surfaces are left out");
            return;
        }
        faces_.positions = positions_of(document_, source);
        for (const Element primitive : source.child("mesh")) {
            const std::string_view tag = tag_of(primitive);
            if (tag == "lines" || tag == "linestrips")
                import_.warn("points and lines have no surface, and are left out");
            if (tag.starts_with("tri") || tag.starts_with("poly")) read_primitive(primitive);
        }
        for (auto* indices : attribute_lists()) {
            if (!indices->empty()) indices->resize(faces_.position_indices.size(), no_index);
        }
        std::erase_if(geometry_.mesh.uv_sets,
                      [](const SourceMesh::UvSet& set) { return set.indices.empty(); });
        std::ranges::stable_sort(geometry_.mesh.uv_sets, {},
                                 [](const SourceMesh::UvSet& set) { return std::stoul(set.name); });
        find_back_to_back(faces_);
    }

private:
    /// Where a source's items have gone among the faces' values.
    struct Placed {
        std::size_t first = 0, count = 0;
    };
    struct Input {
        std::size_t list = 0;  ///< Into attribute_lists().
        std::size_t offset = 0;
        Placed items;
    };

    std::vector<std::vector<std::uint32_t>*> attribute_lists() {
        std::vector lists{&faces_.normal_indices, &faces_.colour_indices};
        for (SourceMesh::UvSet& set : geometry_.mesh.uv_sets) lists.push_back(&set.indices);
        return lists;
    }

    Placed place(Element source, std::string_view semantic) {
        const auto [entry, is_new] = placed_.try_emplace({source, semantic});
        if (!is_new) return entry->second;
        const Items<double> items = document_.numbers_of_source(source);
        entry->second = {semantic == "NORMAL"  ? faces_.normals.size()
                         : semantic == "COLOR" ? faces_.colours.size()
                                               : faces_.uvs.size(),
                         items.count()};
        for (std::size_t i = 0; i < items.count(); ++i) {
            const Vec3 value{items.at(i, 0), items.at(i, 1), items.at(i, 2)};
            const auto [x, y, z] = is_moderate(length(value)) ? to_float3(value) : Float3{};
            if (semantic == "NORMAL") faces_.normals.push_back({x, y, z});
            if (semantic == "COLOR") faces_.colours.push_back({x, y, z, 1});
            if (semantic == "TEXCOORD") faces_.uvs.push_back({x, 1 - y});
        }
        return entry->second;
    }

    std::size_t list_of_uv_set(Element input) {
        std::vector<SourceMesh::UvSet>& sets = geometry_.mesh.uv_sets;
        const auto earlier =
            std::ranges::count_if(inputs_, [](const Input& other) { return other.list >= 2; });
        const std::string name =
            std::to_string(input.attribute("set").as_uint(static_cast<unsigned>(earlier)));
        const std::size_t place = std::ranges::find(sets, name, &SourceMesh::UvSet::name) - sets.begin();
        constexpr std::size_t most = 64;
        if (place == most) import_.fail("a mesh has more sets of texture coordinates than the limit of 64");
        if (place == sets.size()) sets.push_back({name});
        return 2 + place;
    }

    void add_input(Element input, std::size_t offset) {
        const std::string_view semantic = attribute_of(input, "semantic");
        if (semantic != "NORMAL" && semantic != "COLOR" && semantic != "TEXCOORD") return;
        const std::size_t list = semantic == "NORMAL" ? 0 : semantic == "COLOR" ? 1 : list_of_uv_set(input);
        if (std::ranges::count(inputs_, list, &Input::list) > 0) return;
        if (const Placed items = place(document_.follow(input, "source", "source"), semantic);
            items.count > 0)
            inputs_.push_back({list, offset, items});
    }

    void read_inputs(Element primitive) {
        inputs_.clear();
        stride_ = 1;
        position_offset_ = 0;
        for (const Element input : primitive.children("input")) {
            const std::size_t offset = input.attribute("offset").as_uint();
            stride_ = std::max(stride_, offset + 1);
            add_input(input, offset);
            if (attribute_of(input, "semantic") != "VERTEX") continue;
            position_offset_ = offset;
            for (const Element own : primitive.parent().child("vertices").children("input"))
                add_input(own, offset);
        }
        lists_ = attribute_lists();
        for (const Input& input : inputs_)
            lists_[input.list]->resize(faces_.position_indices.size(), no_index);
    }

    void read_primitive(Element primitive) {
        read_inputs(primitive);
        geometry_.symbols.push_back(attribute_of(primitive, "material"));
        const std::string_view tag = tag_of(primitive);
        const Element counts = tag == "polylist" ? primitive.child("vcount") : Element();
        for (Element list : primitive) {
            if (tag_of(list) == "ph")
                import_.warn_about("geometry", geometry_.mesh.name, 0, "holes in polygons are filled");
            if (tag_of(list) == "ph") list = list.child("p");
            if (tag_of(list) != "p") continue;
            indices_ = document_.numbers(list);
            const std::size_t corners = indices_.size() / stride_;
            if (tag == "polygons") add_run(0, corners);
            for (std::size_t i = 0; tag == "triangles" && i + 2 < corners; i += 3) add_run(i, 3);
            for (std::size_t i = 1; tag == "trifans" && i + 1 < corners; ++i)
                add_face(std::array<std::size_t, 3>{0, i, i + 1});
            for (std::size_t i = 0; tag == "tristrips" && i + 2 < corners; ++i)
                add_face(std::array{i + i % 2, i + 1 - i % 2, i + 2});
            std::size_t first = 0;
            for (const double count : document_.numbers(counts)) {
                if (whole(count) > corners - first)
                    import_.fail("damaged COLLADA file: a <polylist> has fewer indices than its faces need");
                add_run(std::exchange(first, first + whole(count)), whole(count));
            }
        }
    }

    void add_run(std::size_t first, std::size_t count) {
        run_.resize(count);
        std::iota(run_.begin(), run_.end(), first);
        add_face(run_);
    }

    void add_face(std::span<const std::size_t> corners) {
        if (corners.size() > polygon_corner_limit)
            import_.fail("a face has more corners than the limit of 10000");
        if (corners.size() < 3) return import_.warn("points and lines have no surface, and are left out");
        faces_.corner_counts.push_back(static_cast<std::uint16_t>(corners.size()));
        faces_.materials.push_back(static_cast<std::uint32_t>(geometry_.symbols.size() - 1));
        for (const std::size_t corner : corners) {
            const double* const own = &indices_[corner * stride_];
            faces_.position_indices.push_back(static_cast<std::uint32_t>(whole(own[position_offset_])));
            for (const auto& [list, offset, items] : inputs_) {
                const std::size_t index = whole(own[offset]);
                lists_[list]->push_back(index < items.count ? static_cast<std::uint32_t>(items.first + index)
                                                            : no_index);
                if (index >= items.count && own[offset] >= 0)
                    import_.warn_about("geometry", geometry_.mesh.name, 0,
                                       "faces name normals, colours or coordinates that the file lacks");
            }
        }
    }

    const Document& document_;
    Import& import_;
    Geometry& geometry_;
    Polygons& faces_ = geometry_.mesh.faces;
    std::map<std::pair<Element, std::string_view>, Placed> placed_;
    // Of the primitive that is being read.
    std::vector<Input> inputs_;
    std::vector<std::vector<std::uint32_t>*> lists_;
    std::size_t stride_ = 1, position_offset_ = 0;
    std::vector<double> indices_;
    std::vector<std::size_t> run_;
};

void add_morph(const Document& document, Element morph, Geometry& geometry) {
    const Element targets = morph.child("targets");
    geometry.weight_source = document.input(targets, "MORPH_WEIGHT");
    geometry.shape_weights = document.numbers_of_source(geometry.weight_source).values;
    const std::vector<Vec3>& base = geometry.mesh.faces.positions;
    const bool is_relative = attribute_of(morph, "method") == "RELATIVE";
    for (const std::string_view id :
         document.names_of_source(document.input(targets, "MORPH_TARGET")).values) {
        const std::vector<Vec3> positions = positions_of(document, document.find(id, "geometry"));
        SourceMesh::Shape& shape = geometry.mesh.shapes.emplace_back();
        if (positions.size() != base.size()) {
            document.import().warn_about("geometry", geometry.mesh.name, 0,
                                         "a morph target with other vertices than its mesh is left out");
            continue;
        }
        for (std::uint32_t i = 0; i < base.size(); ++i) {
            const Vec3 offset = is_relative ? positions[i] : positions[i] - base[i];
            if (offset != Vec3{}) shape.push_back({i, to_float3(offset)});
        }
    }
    geometry.shape_weights.resize(geometry.mesh.shapes.size());
}

void add_skin(const Document& document, Element skin, Geometry& geometry) {
    geometry.bind_shape = matrix_of(document.numbers(skin.child("bind_shape_matrix")));
    const Items<std::string_view> names =
        document.names_of_source(document.input(skin.child("joints"), "JOINT"));
    const std::vector<double> matrices =
        document.numbers_of_source(document.input(skin.child("joints"), "INV_BIND_MATRIX")).values;
    for (std::size_t i = 0; i < std::min(names.count(), matrices.size() / 16); ++i)
        geometry.joints.emplace_back(names.at(i), matrix_of(std::span(matrices).subspan(16 * i)));

    const Element list = skin.child("vertex_weights");
    const std::vector<double> weights = document.numbers_of_source(document.input(list, "WEIGHT")).values;
    const auto offset_of = [&](const char* semantic) -> std::size_t {
        return list.find_child_by_attribute("input", "semantic", semantic).attribute("offset").as_uint();
    };
    const std::size_t joint_offset = offset_of("JOINT"), weight_offset = offset_of("WEIGHT"),
                      stride = std::max(joint_offset, weight_offset) + 1;
    const std::vector<double> counts = document.numbers(list.child("vcount")),
                              pairs = document.numbers(list.child("v"));
    std::size_t at = 0;
    for (std::uint32_t position = 0; position < counts.size(); ++position) {
        for (std::size_t i = 0; i < whole(counts[position]) && at + stride <= pairs.size();
             ++i, at += stride) {
            const std::size_t joint = whole(pairs[at + joint_offset]),
                              weight = whole(pairs[at + weight_offset]);
            if (joint < geometry.joints.size() && weight < weights.size() && weights[weight] > 0 &&
                is_moderate(weights[weight]))
                geometry.mesh.weights.push_back(
                    {position, static_cast<std::uint32_t>(joint), static_cast<float>(weights[weight])});
        }
    }
}

}  // namespace

Geometry read_geometry(const Document& document, Element source) {
    const Element skin = source.child("skin");
    if (skin) source = document.follow(skin, "source", "geometry");
    const Element morph = source.child("morph");
    if (morph) source = document.follow(morph, "source", "geometry");
    Geometry geometry;
    if (source) MeshReader(document, geometry).read(source);
    if (morph) add_morph(document, morph, geometry);
    if (skin) add_skin(document, skin, geometry);
    return geometry;
}

}  // namespace equilux::collada
