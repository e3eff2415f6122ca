#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include <fmt/core.h>

#include "engine/options/option_table.hpp"
#include "engine/options/values.hpp"

// What the rows of option_table.cpp are made with: a function for each kind of value.

namespace equilux::option_kinds {

using Text = const std::string&;

/// Each is the inverse of a reader in values.hpp.
struct Spelling {
    static std::string of(const auto& value) { return fmt::format("{}", value); }
    static std::string of(const std::filesystem::path& path) { return path.string(); }
    static std::string of(const Vec3& point) { return fmt::format("{},{},{}", point.x, point.y, point.z); }
    static std::string of(const FrameRange& range) {
        return range.first == range.last ? of(range.first) : fmt::format("{}-{}", range.first, range.last);
    }
    static std::string of(const Region& region) {
        return fmt::format("{},{},{},{}", region.left, region.top, region.size.width, region.size.height);
    }
    template <typename Value>
    static std::string of(const std::optional<Value>& value) {
        return value ? of(*value) : "";
    }
    template <typename Value>
    static std::string of(const Assignment<Value>& one) {
        return (one.name.empty() ? "" : one.name + '=') + of(one.value);
    }
    template <typename Item>
    static std::string of(const std::vector<Item>& items) {
        std::string list;
        for (const Item& item : items) list += (list.empty() ? "" : ",") + of(item);
        return list;
    }
};

template <typename Field, typename Parse>
Option value(Text name, Text value_name, Text help, Field& field, Parse parse) {
    return {name, value_name, help, [&field, parse](Text text) { field = parse(text); },
            [&field] { return Spelling::of(field); }};
}

/// A list that grows each time the option is given.
template <typename Item, typename Parse>
Option list(Text name, Text value_name, Text help, std::vector<Item>& field, Parse parse) {
    const auto append = [&field, parse](Text text) {
        for (Item& item : parse(text)) field.push_back(std::move(item));
    };
    return {name, value_name, help, append, [&field] { return Spelling::of(field); }};
}

/// The field is a bool, or an optional one.
template <typename Field>
Option flag(Text name, Text help, Field& field) {
    return value(name, "", help, field, [](Text text) { return parse_word(text, {"false", "true"}) == 1; });
}

template <typename Field>
Option number(Text name, Text value_name, Text help, Field& field, double least, double most) {
    return value(name, value_name, help, field, [=](Text text) { return parse_number(text, least, most); });
}

template <typename Field>
Option whole(Text name, Text help, Field& field, std::uint64_t least, std::uint64_t most) {
    return value(name, "N", help, field, [=](Text text) { return parse_whole(text, least, most); });
}

/// `words` name the enumerators in order, from 0. The field is an Enum, or an optional one.
template <typename Enum, typename Field>
Option choice(Text name, Text help, Field& field, const std::vector<std::string>& words) {
    std::string value_name;
    for (Text word : words) value_name += (value_name.empty() ? "" : "|") + word;
    const auto read = [&field, words](Text text) { field = static_cast<Enum>(parse_word(text, words)); };
    const auto text = [&field, words] {
        const std::optional<Enum> chosen = field;
        return chosen ? words.at(static_cast<std::size_t>(*chosen)) : "";
    };
    return {name, value_name, help, read, text};
}

}  // namespace equilux::option_kinds
