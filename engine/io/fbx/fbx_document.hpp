#pragma once

#include <deque>
#include <map>
#include <vector>

#include "engine/io/fbx/fbx_records.hpp"

namespace equilux::fbx {

struct Object;
using Properties = std::map<std::string_view, const Record*>;

struct Connection {
    const Object* object = nullptr;
    std::string_view property;  ///< Of the object that is connected to. Empty for the object as a whole.
};

/// A model, a mesh, a material, a curve and so on.
struct Object {
    const Record* record = nullptr;
    std::string name;
    std::string_view subtype;
    Properties properties;
    const Properties* defaults = nullptr;  ///< From the file's template for its kind.
    /// What is connected to it and what it is connected to, in the file's order.
    std::vector<Connection> sources, destinations;

    std::string_view kind() const { return record->name; }
    const Record& child(std::string_view wanted) const { return record->child(wanted); }

    /// Whether it gives the property itself.
    bool states(std::string_view property) const { return properties.contains(property); }
    /// One of a property's numbers.
    double number(std::string_view property, double absent, std::size_t component = 0) const;
    /// A single number stands for all three.
    Vec3 vector(std::string_view property, Vec3 absent = {}) const;
    std::string_view text(std::string_view property) const;

    /// Its sources of one kind, and of one subtype unless that is empty.
    std::vector<const Object*> inputs(std::string_view wanted_kind,
                                      std::string_view wanted_subtype = {}) const;
    /// The first source that is connected to a property, or null.
    const Object* input_of(std::string_view property, std::string_view wanted_kind) const;
};

/// An FBX file's objects, and the connections between them.
class Document {
public:
    explicit Document(Import& import);

    Import& import() const { return import_; }
    const RecordFile& file() const { return file_; }
    /// What the top nodes are connected to.
    const Object& root() const { return root_; }
    const Object& settings() const { return settings_; }
    const std::deque<Object>& objects() const { return objects_; }

    /// Blender's exporter has ways of its own.
    bool is_from_blender() const { return blender_version_ > 0; }
    /// From 2.8 on it writes watts, and its Principled material and Mapping nodes.
    bool is_from_recent_blender() const { return blender_version_ >= 2.8; }
    double metres_per_unit() const;
    double ticks_per_second() const;

private:
    Import& import_;
    RecordFile file_;
    std::map<std::pair<std::string_view, std::string_view>, Properties> templates_;
    Object root_, settings_;
    std::deque<Object> objects_;
    double blender_version_ = 0;
};

/// A string of a text file, with its escapes undone.
std::string plain_text(std::string_view text, const RecordFile& file);

}  // namespace equilux::fbx
