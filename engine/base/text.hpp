#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace equilux {

/// For ASCII letters only: std::tolower follows the locale, and a Turkish one does not turn I into i.
inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    return lower;
}

/// Such as ".png", however the name spells it.
inline std::string ending_of(const std::filesystem::path& path) {
    return lower_case(path.extension().string());
}

}  // namespace equilux
