#pragma once

// What the Blender extension sends. Each message is the length of its header, as 8 bytes; the header, as
// JSON; and then the bytes of each array that the header lists. app/blender/extension/protocol.py is the
// other end.

#include <map>
#include <span>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "engine/scene/camera.hpp"
#include "engine/scene/rgb.hpp"

namespace equilux::blender {

using Json = nlohmann::json;

struct Message {
    Json header;
    std::map<std::string, std::vector<std::byte>> arrays;

    /// Empty if there is none of that name.
    template <typename Item>
    std::span<const Item> array(const std::string& name) const {
        const auto found = arrays.find(name);
        if (found == arrays.end()) return {};
        return {reinterpret_cast<const Item*>(found->second.data()), found->second.size() / sizeof(Item)};
    }

    /// An array of floats. Throws InputError unless it is absent, or has `count` items that are all in range.
    template <typename Item>
    std::span<const Item> numbers(const std::string& name, std::size_t count) const {
        check_numbers(name, array<Item>(name).size(), count);
        return array<Item>(name);
    }

    /// The rest of the name of each array that begins so.
    std::vector<std::string> names_after(std::string_view prefix) const;
    void check_numbers(const std::string& name, std::size_t found, std::size_t expected) const;
};

inline Vec3 vector_of(const Json& numbers) {
    return {numbers.at(0), numbers.at(1), numbers.at(2)};
}

inline Rgb colour_of(const Json& numbers) {
    return {numbers.at(0), numbers.at(1), numbers.at(2)};
}

/// Throws InputError.
Camera camera_of(const Json& source);

}  // namespace equilux::blender
