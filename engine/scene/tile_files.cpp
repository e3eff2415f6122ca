#include "engine/scene/tile_files.hpp"

#include <string>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/scene/texture_image.hpp"

namespace equilux {

std::map<int, std::filesystem::path> tile_files(const std::filesystem::path& pattern) {
    const std::string name = lower_case(pattern.filename().string());
    const bool is_numbered = name.find("<udim>") != std::string::npos;
    const std::string token = is_numbered ? "<udim>" : "<uvtile>";
    const std::size_t start = name.find(token);
    if (start == std::string::npos) return {};

    std::map<std::string, int> numbers;
    for (int tile = 0; tile <= last_udim - first_udim; ++tile) {
        const std::string label =
            is_numbered ? std::to_string(first_udim + tile)
                        : fmt::format("u{}_v{}", tile % udim_columns + 1, tile / udim_columns + 1);
        numbers[std::string(name).replace(start, token.size(), label)] = first_udim + tile;
    }
    std::map<int, std::filesystem::path> files;
    const std::filesystem::path folder = pattern.parent_path();
    std::error_code unreachable;
    for (const auto& entry :
         std::filesystem::directory_iterator(folder.empty() ? "." : folder, unreachable)) {
        const auto number = numbers.find(lower_case(entry.path().filename().string()));
        if (number == numbers.end() || !entry.is_regular_file(unreachable)) continue;
        // Of names that differ only in case, the least, because a folder lists its files in no fixed order.
        const std::filesystem::path file = folder / entry.path().filename();
        std::filesystem::path& chosen = files[number->second];
        if (chosen.empty() || file < chosen) chosen = file;
    }
    return files;
}

}  // namespace equilux
