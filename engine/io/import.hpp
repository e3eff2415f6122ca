#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/scene/scene.hpp"

namespace equilux {

inline constexpr int texture_side_limit = 32768;

/// False for NaN too.
inline bool is_moderate(double value) {
    return std::abs(value) <= largest_magnitude;
}

inline float clamped(double value, double least = 0, double most = 1) {
    return static_cast<float>(std::clamp(value, least, most));
}

/// The file being read, and where its complaints go. Each message starts with the file's name.
class Import {
public:
    Import(std::filesystem::path path, std::vector<std::string>& warnings)
        : path_(std::move(path)), warnings_(warnings) {}

    const std::filesystem::path& path() const { return path_; }

    template <typename... Values>
    [[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) const {
        throw InputError(message(fmt::format(format, std::forward<Values>(values)...)));
    }

    /// The same warning is given only once.
    template <typename... Values>
    void warn(fmt::format_string<Values...> format, Values&&... values) {
        add_warning(fmt::format(format, std::forward<Values>(values)...));
    }

    /// Finds and notes a file that `referrer` names, as find_referenced_file() does.
    std::optional<std::filesystem::path> find(const std::filesystem::path& referrer, const std::string& name);
    const std::vector<std::filesystem::path>& referenced_files() const { return referenced_files_; }

    /// Decodes a PNG, JPEG, TGA or BMP texture; failing that, warns and gives nothing.
    std::optional<TextureImage> decode_texture(std::string_view bytes, std::string_view name);

private:
    std::string message(std::string cause) const;
    void add_warning(std::string cause);

    std::filesystem::path path_;
    std::vector<std::string>& warnings_;
    std::vector<std::filesystem::path> referenced_files_;
};

/// A whole file. Throws InputError if it cannot be read.
std::string read_input(const std::filesystem::path& path);

/// Finds the file that `referrer` calls `name`. Names often come from another machine, so backslashes may
/// separate folders, and a file whose folder is gone is sought beside the referrer.
std::optional<std::filesystem::path> find_referenced_file(const std::filesystem::path& referrer,
                                                          std::string name);

}  // namespace equilux
