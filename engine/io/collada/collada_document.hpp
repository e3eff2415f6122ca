#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <pugixml.hpp>

#include "engine/io/images/image_set.hpp"
#include "engine/io/package.hpp"

namespace equilux::collada {

using Element = pugi::xml_node;

inline std::string_view tag_of(Element element) {
    return element.name();
}

inline std::string_view attribute_of(Element element, const char* name) {
    return element.attribute(name).value();
}

/// Its name, or else its id.
std::string name_of(Element element);
std::vector<std::string_view> words_of(Element element);
/// Its first number, which may stand in a child such as <float>.
double number_in(Element element, double absent);
/// The first element with that tag among what programs have added to `element` in their own profiles.
Element extra_of(Element element, std::string_view tag);

/// The items of a <source>, as its accessor lays them out.
template <typename Value>
struct Items {
    std::vector<Value> values;
    std::size_t width = 1;

    std::size_t count() const { return values.size() / width; }
    Value at(std::size_t item, std::size_t part = 0) const {
        return part < width ? values[item * width + part] : Value{};
    }
};

/// A COLLADA file's XML, which may be in a zip archive with its images.
class Document {
public:
    explicit Document(Import& import);

    Import& import() const { return import_; }
    Element root() const { return xml_.document_element(); }
    /// Whether the name of the program that wrote it holds `word`.
    bool is_from(std::string_view word) const { return tool_.find(word) != tool_.npos; }
    /// Those write watts, and their own material. Older ones write a viewport's lamps and a Phong material.
    bool is_from_recent_blender() const;
    double metres_per_unit() const;

    /// By an id, with or without its #. Exporters repeat ids, so it must have the tag, if one is given, and a
    /// child of `scope` comes first. Empty if there is none.
    Element find(std::string_view id, std::string_view tag = {}, Element scope = {}) const;
    /// What an attribute such as url refers to. Empty, with a warning, if it is not in the file.
    Element follow(Element from, const char* attribute, std::string_view tag) const;
    /// The source of one of `parent`'s inputs.
    Element input(Element parent, std::string_view semantic) const;

    std::vector<double> numbers(Element element) const;
    Items<double> numbers_of_source(Element source) const;
    Items<std::string_view> names_of_source(Element source) const;
    ImageSource image(Element element);

private:
    std::string* unpack(std::string bytes);

    Import& import_;
    std::optional<Package> package_;
    std::string text_, folder_;  // the folder is within the package
    pugi::xml_document xml_;
    std::string tool_;
    // By an id, a tag and a parent. The last, or the last two, may be left empty to find the first of any.
    std::map<std::tuple<std::string_view, std::string_view, Element>, Element> by_id_;
    std::map<Element, std::string> embedded_images_;
    mutable double parsed_ = 0;
};

}  // namespace equilux::collada
