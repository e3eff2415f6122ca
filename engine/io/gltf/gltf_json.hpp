#pragma once

// Lenient readers of glTF's JSON. What is absent, or of another type, counts as not given.

#include <climits>
#include <cmath>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

namespace equilux::gltf {

using Json = nlohmann::json;

/// Null when it is absent.
inline const Json& property(const Json& object, const std::string& name) {
    static const Json absent;
    const auto found = object.find(name);
    return found != object.end() ? *found : absent;
}

inline const Json& extension(const Json& object, const std::string& name) {
    return property(property(object, "extensions"), name);
}

inline const Json::array_t& listed(const Json& object, const std::string& name) {
    static const Json::array_t none;
    const Json& list = property(object, name);
    return list.is_array() ? list.get_ref<const Json::array_t&>() : none;
}

inline double number_or(const Json& value, double fallback) {
    return value.is_number() ? value.get<double>() : fallback;
}

inline double number_in(const Json& object, const std::string& name, double fallback) {
    return number_or(property(object, name), fallback);
}

/// glTF allows 4.0 for 4. One that is too large stays out of any range.
inline int index_or(const Json& value, int fallback = -1) {
    const double number = number_or(value, -1);
    return number >= 0 && number == std::floor(number) ? static_cast<int>(std::min<double>(number, INT_MAX))
                                                       : fallback;
}

inline int index_in(const Json& object, const std::string& name, int fallback = -1) {
    return index_or(property(object, name), fallback);
}

inline std::string text_in(const Json& object, const std::string& name) {
    const Json& value = property(object, name);
    return value.is_string() ? value.get<std::string>() : "";
}

inline std::vector<double> numbers_in(const Json& object, const std::string& name) {
    std::vector<double> numbers;
    for (const Json& item : listed(object, name)) {
        if (!item.is_number()) return {};
        numbers.push_back(item);
    }
    return numbers;
}

inline std::vector<int> indices_in(const Json& object, const std::string& name) {
    std::vector<int> indices;
    for (const Json& item : listed(object, name)) indices.push_back(index_or(item));
    return indices;
}

}  // namespace equilux::gltf
