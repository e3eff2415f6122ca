#include "engine/io/fbx/fbx_document.hpp"

#include <unordered_map>

namespace equilux::fbx {

namespace {

/// A property is its name, two names of its type, its flags, and then its values.
constexpr std::size_t first_value = 4;

Properties properties_of(const Record& record) {
    Properties properties;
    for (const Record& property : record.child("Properties70").children)
        properties[property.value().text] = &property;
    return properties;
}

const Record* find_property(const Object& object, std::string_view name) {
    for (const Properties* list : {&object.properties, object.defaults}) {
        if (list != nullptr && list->contains(name)) return list->at(name);
    }
    return nullptr;
}

/// A text file has "Model::name", and a binary one the other way round.
std::string name_of(std::string_view text, const RecordFile& file) {
    if (!file.is_text()) return std::string(text.substr(0, text.find(std::string_view("\0\1", 2))));
    const std::size_t colons = text.find("::");
    return plain_text(colons == text.npos ? text : text.substr(colons + 2), file);
}

}  // namespace

std::string plain_text(std::string_view text, const RecordFile& file) {
    std::string plain(text);
    constexpr std::string_view escape = "&quot;";
    for (std::size_t at = 0; file.is_text() && (at = plain.find(escape, at)) != plain.npos;)
        plain.replace(at, escape.size(), 1, '"');
    return plain;
}

double Object::number(std::string_view property, double absent, std::size_t component) const {
    const Record* found = find_property(*this, property);
    const std::size_t place = first_value + component;
    return found != nullptr && place < found->values.size() && !found->values[place].is_text
               ? found->values[place].number
               : absent;
}

Vec3 Object::vector(std::string_view property, Vec3 absent) const {
    if (find_property(*this, property) == nullptr) return absent;
    const double first = number(property, absent.x);
    return {first, number(property, first, 1), number(property, first, 2)};
}

std::string_view Object::text(std::string_view property) const {
    const Record* found = find_property(*this, property);
    return found != nullptr ? found->value(first_value).text : std::string_view();
}

std::vector<const Object*> Object::inputs(std::string_view wanted_kind,
                                          std::string_view wanted_subtype) const {
    std::vector<const Object*> found;
    for (const auto& [object, property] : sources) {
        if (property.empty() && object->kind() == wanted_kind &&
            (wanted_subtype.empty() || object->subtype == wanted_subtype))
            found.push_back(object);
    }
    return found;
}

const Object* Object::input_of(std::string_view property, std::string_view wanted_kind) const {
    for (const Connection& source : sources) {
        if (source.property == property && source.object->kind() == wanted_kind) return source.object;
    }
    return nullptr;
}

Document::Document(Import& import) : import_(import), file_(import) {
    const Record& top = file_.root();
    root_ = {&top};
    settings_ = {.record = &top.child("GlobalSettings"),
                 .properties = properties_of(top.child("GlobalSettings"))};
    for (const Record* holder : {&top, &top.child("FBXHeaderExtension")}) {
        const std::string_view creator = holder->child("Creator").value().text;
        if (creator.starts_with("Blender"))
            blender_version_ = creator.find(" - 2.7") != creator.npos ? 2.7 : 2.8;
    }
    for (const Record& type : top.child("Definitions").children) {
        // Cameras and lamps are of one kind, and only the first that the file has gets a template.
        const Record& pattern = type.child("PropertyTemplate");
        const std::string_view kind = type.value().text, name = pattern.value().text;
        const bool is_specific = kind == "NodeAttribute" && name.size() > 3;
        templates_[{kind, is_specific ? name.substr(3) : ""}] = properties_of(pattern);
    }

    std::unordered_map<std::int64_t, Object*> by_id{{0, &root_}};
    for (const Record& record : top.child("Objects").children) {
        Object& object = objects_.emplace_back(Object{&record, name_of(record.value(1).text, file_),
                                                      record.value(2).text, properties_of(record)});
        const auto pattern =
            templates_.find({record.name, record.name == "NodeAttribute" ? object.subtype : ""});
        if (pattern != templates_.end()) object.defaults = &pattern->second;
        if (!by_id.emplace(record.value().integer, &object).second)
            import.warn("several objects have one id, so only the first of them is used");
    }
    for (const Record& link : top.child("Connections").children) {
        const std::string_view type = link.value().text;
        const auto from = by_id.find(link.value(1).integer), to = by_id.find(link.value(2).integer);
        if ((type != "OO" && type != "OP") || from == by_id.end() || to == by_id.end()) continue;
        const std::string_view property = type == "OP" ? link.value(3).text : "";
        to->second->sources.push_back({from->second, property});
        from->second->destinations.push_back({to->second, property});
    }
}

double Document::metres_per_unit() const {
    const double centimetres = settings_.number("UnitScaleFactor", 1);
    return (centimetres > smallest_magnitude && centimetres < largest_magnitude ? centimetres : 1) / 100;
}

double Document::ticks_per_second() const {
    // The FBX SDK of 2020 brought a second unit of time, and 127 asks for the first.
    const Record& header = file_.root().child("FBXHeaderExtension");
    const Record& definition = header.child("OtherFlags").child("TCDefinition");
    const bool is_stated = definition && header.child("FBXHeaderVersion").value().integer >= 1004;
    const bool is_first =
        is_stated ? definition.value().integer == 127 : header.child("FBXVersion").value().integer < 8000;
    return is_first ? 46'186'158'000.0 : 141'120'000.0;
}

}  // namespace equilux::fbx
