// 3MF, with its materials and production extensions.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include <pugixml.hpp>

#include "engine/base/text.hpp"
#include "engine/io/images/image_set.hpp"
#include "engine/io/mesh/polygons.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/package.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

namespace {

using Element = pugi::xml_node;

/// A file chooses its own prefixes for the extensions' names.
std::string_view local_name(const auto& item) {
    const std::string_view name = item.name();
    return name.substr(name.find(':') + 1);
}

Element child(Element parent, std::string_view name) {
    return parent.find_child([&](Element each) { return local_name(each) == name; });
}

/// Linear, from #RRGGBB. Any alpha after it is for printing with clear resin.
Float4 colour_of(std::string_view text) {
    unsigned rgb = 0xB3B3B3;
    if (text.size() >= 7) std::from_chars(text.data() + 1, text.data() + 7, rgb, 16);
    const auto channel = [&](unsigned shift) {
        return decode_srgb(static_cast<float>((rgb >> shift) & 255U) / 255);
    };
    return {channel(16), channel(8), channel(0), 1};
}

/// What a triangle's pid names. Its p1, p2 and p3 are places in one of the lists.
struct PropertyGroup {
    std::vector<std::uint32_t> materials;
    std::vector<Float4> colours;
    std::vector<Float2> uvs;
    std::uint32_t material = 0;  ///< For the colours or the uvs.
};

struct Object {
    std::optional<Instance> mesh;
    std::vector<std::pair<const Object*, Transform>> components;
    double count = 1;  ///< Of itself and all within it.
    int depth = 0;
};

/// One XML file of the package.
struct Part {
    pugi::xml_document document;
    std::map<std::string_view, Element> resources;
    std::map<std::string, PropertyGroup> groups;
    std::map<std::string, Object> objects;
};

class Reader {
public:
    explicit Reader(Import& import)
        : import_(import), package_(import, import.read_data(import.path()), "3MF file") {}

    Model read() && {
        import_.note_z_up();
        model_.materials.emplace_back();
        std::string start = "/3D/3dmodel.model";
        for (const Element link : part("/_rels/.rels").document.document_element()) {
            if (std::string_view(link.attribute("Type").value()).ends_with("/3dmodel"))
                start = link.attribute("Target").value();
        }
        model_.metres_per_unit = unit_of(part(start));
        Object build;
        add_components(child(part(start).document.document_element(), "build"), part(start), 0, build);
        place(build, z_up_to_y_up);
        return std::move(model_);
    }

private:
    Part& part(const std::string& name) {
        std::string* text = package_.part(name);
        if (text == nullptr) import_.fail("damaged 3MF file: it lacks the part {}", name);
        const auto [entry, is_new] = parts_.try_emplace(text);
        Part& part = entry->second;
        if (!is_new) return part;
        if (const auto result = part.document.load_buffer_inplace(text->data(), text->size()); !result)
            import_.fail("damaged 3MF file: {}, at byte {} of {}", result.description(), result.offset, name);
        for (const Element resource : child(part.document.document_element(), "resources"))
            part.resources.emplace(resource.attribute("id").value(), resource);
        return part;
    }

    double unit_of(const Part& home) const {
        static const std::map<std::string_view, double> units{{"micron", 1e-6},     {"millimeter", 1e-3},
                                                              {"centimeter", 1e-2}, {"inch", 0.0254},
                                                              {"foot", 0.3048},     {"meter", 1}};
        const std::string name =
            lower_case(home.document.document_element().attribute("unit").as_string("millimeter"));
        if (units.contains(name)) return units.at(name);
        import_.warn("its unit {} is unknown, and is taken for millimetres", quote(name));
        return 1e-3;
    }

    double number(Element element, const char* name) const {
        std::string_view text = element.attribute(name).value();
        text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
        const double value = parse_number(text.substr(0, text.find(' ')));
        if (!is_moderate(value))
            import_.fail("damaged 3MF file: found {} as a {}'s {}, expected a number", quote(text),
                         element.name(), name);
        return value;
    }

    Transform transform_of(Element element) const {
        Transform transform;
        std::istringstream words(element.attribute("transform").value());
        if (words.view().empty()) return transform;
        for (Vec3* row : {&transform.x, &transform.y, &transform.z, &transform.origin}) {
            for (double* value : {&row->x, &row->y, &row->z}) {
                std::string word;
                words >> word;
                *value = parse_number(word);
            }
        }
        if (!is_moderate(transform.magnitude()))
            import_.fail("damaged 3MF file: a transform is not 12 finite numbers");
        return transform;
    }

    void add_components(Element list, Part& home, int depth, Object& owner) {
        for (const Element component : list) {
            if (!component.attribute("objectid")) continue;
            const pugi::xml_attribute path =
                component.find_attribute([](pugi::xml_attribute each) { return local_name(each) == "path"; });
            const Object& found =
                object(path ? part(path.value()) : home, component.attribute("objectid").value(), depth + 1);
            owner.components.emplace_back(&found, transform_of(component));
            owner.count += found.count;
            owner.depth = std::max(owner.depth, found.depth + 1);
            if (owner.count > instance_limit) import_.fail("more instances than the limit of 10 million");
        }
        import_.check_expansion(owner.count * sizeof(Node));
    }

    const Object& object(Part& home, const std::string& id, int depth) {
        const auto known = home.objects.find(id);
        if (depth + (known == home.objects.end() ? 0 : known->second.depth) > 200)
            import_.fail("its objects contain themselves, or are nested deeper than the limit of 200");
        if (known != home.objects.end()) return known->second;
        if (!home.resources.contains(id)) import_.fail("damaged 3MF file: it lacks object {}", quote(id));
        const Element element = home.resources.at(id);
        Object result;
        add_components(child(element, "components"), home, depth, result);
        if (child(child(element, "mesh"), "beamlattice")) import_.warn("beam lattices are left out");
        // Slicers keep their modifiers as objects of this type.
        if (std::string_view(element.attribute("type").value()) != "other")
            result.mesh = add_mesh(element, home);
        return home.objects[id] = std::move(result);
    }

    std::optional<Instance> add_mesh(Element object, Part& home) {
        Polygons faces;
        for (const Element vertex : child(child(object, "mesh"), "vertices"))
            faces.positions.push_back({number(vertex, "x"), number(vertex, "y"), number(vertex, "z")});
        std::vector<Float4> corner_colours;
        for (const Element triangle : child(child(object, "mesh"), "triangles")) {
            for (const char* name : {"v1", "v2", "v3"}) {
                const double index = number(triangle, name);
                if (index < 0 || index >= static_cast<double>(faces.positions.size()))
                    import_.fail("vertex index {} is out of range: there are {} vertices", index,
                                 faces.positions.size());
                faces.position_indices.push_back(static_cast<std::uint32_t>(index));
            }
            faces.corner_counts.push_back(3);
            add_properties(triangle, object, home, faces, corner_colours);
        }
        if (!faces.uv_indices.empty()) faces.uv_indices.resize(faces.position_indices.size(), no_index);
        if (!corner_colours.empty()) {
            // A vertex may have another colour in each of its triangles.
            std::vector<Vec3> corners;
            corners.reserve(faces.position_indices.size());
            for (std::uint32_t& index : faces.position_indices)
                corners.push_back(faces.positions[std::exchange(index, corners.size())]);
            faces.positions = std::move(corners);
            faces.colours = std::move(corner_colours);
            faces.colours.resize(faces.positions.size(), white);
        }
        auto [mesh, origin, sources] = build_mesh(std::move(faces), import_);
        if (mesh.triangles.empty()) return std::nullopt;
        triangle_count_ += mesh.triangles.size();
        if (triangle_count_ > triangle_limit) import_.fail("more triangles than the limit of 100 million");
        mesh.name = object.attribute("name").value();
        model_.meshes.push_back(std::move(mesh));
        return Instance{static_cast<std::uint32_t>(model_.meshes.size() - 1), {.origin = origin}};
    }

    /// For the last triangle of `faces`.
    void add_properties(Element triangle, Element object, Part& home, Polygons& faces,
                        std::vector<Float4>& corner_colours) {
        const PropertyGroup& group =
            properties(home, triangle.attribute("pid").as_string(object.attribute("pid").value()));
        const unsigned first = triangle.attribute("p1").as_uint(object.attribute("pindex").as_uint());
        const std::array places{first, triangle.attribute("p2").as_uint(first),
                                triangle.attribute("p3").as_uint(first)};
        faces.materials.push_back(first < group.materials.size() ? group.materials[first] : group.material);
        const std::size_t earlier = faces.position_indices.size() - 3;
        if (std::ranges::max(places) < group.colours.size()) {
            corner_colours.resize(earlier, white);
            for (const unsigned place : places) corner_colours.push_back(group.colours[place]);
        } else if (std::ranges::max(places) < group.uvs.size()) {
            faces.uv_indices.resize(earlier, no_index);
            for (const unsigned place : places) {
                faces.uv_indices.push_back(static_cast<std::uint32_t>(faces.uvs.size()));
                faces.uvs.push_back(group.uvs[place]);
            }
        }
    }

    const PropertyGroup& properties(Part& home, const std::string& id) {
        const auto [entry, is_new] = home.groups.try_emplace(id);
        PropertyGroup& group = entry->second;
        if (!is_new || id.empty()) return group;
        const Element element = home.resources[entry->first];
        const auto add_material = [&](Float4 colour, const char* name) {
            MeshMaterial& material = model_.materials.emplace_back();
            material.colour = {colour[0], colour[1], colour[2]};
            material.name = name;
            return static_cast<std::uint32_t>(model_.materials.size() - 1);
        };
        if (local_name(element) == "basematerials") {
            for (const Element base : element)
                group.materials.push_back(add_material(colour_of(base.attribute("displaycolor").value()),
                                                       base.attribute("name").value()));
        } else if (local_name(element) == "colorgroup") {
            for (const Element colour : element)
                group.colours.push_back(colour_of(colour.attribute("color").value()));
            group.material = add_material(white, "");
        } else if (local_name(element) == "texture2dgroup") {
            for (const Element uv : element)
                group.uvs.push_back(
                    {static_cast<float>(number(uv, "u")), static_cast<float>(1 - number(uv, "v"))});
            const Texture map = texture(home.resources[element.attribute("texid").value()]);
            group.material = map ? add_material(white, "") : 0;
            model_.materials[group.material].colour_texture = map;
        } else {
            import_.warn("layered, mixed or missing materials are shown plain grey");
        }
        return group;
    }

    Texture texture(Element element) {
        const std::string name = element.attribute("path").value();
        const std::string* bytes = package_.part(name);
        const int image =
            images_.add({name, std::nullopt, bytes != nullptr ? *bytes : std::string_view()}, model_.images);
        const auto wrap = [&](const char* attribute) {
            const std::string_view style = element.attribute(attribute).as_string("wrap");
            return style == "wrap" ? Wrap::Repeat : style == "mirror" ? Wrap::Mirror : Wrap::Clamp;
        };
        return image < 0
                   ? Texture{}
                   : Texture{.image = image, .wrap_u = wrap("tilestyleu"), .wrap_v = wrap("tilestylev")};
    }

    void place(const Object& object, const Transform& transform) {
        if (!is_moderate(transform.magnitude()))
            import_.fail("an object's transform is over the limit of 1e15");
        if (object.mesh && transform.is_invertible())
            model_.instances.push_back({object.mesh->mesh, transform * object.mesh->transform});
        for (const auto& [component, within] : object.components) place(*component, transform * within);
    }

    static constexpr Float4 white{1, 1, 1, 1};

    Import& import_;
    Package package_;
    ImageSet images_{import_};
    std::map<const std::string*, Part> parts_;
    Model model_;
    std::size_t triangle_count_ = 0;
};

}  // namespace

Model read_3mf(Import& import) {
    return Reader(import).read();
}

}  // namespace equilux
