#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/scene/scene.hpp"

namespace equilux {

inline constexpr int texture_side_limit = 32768;
inline constexpr std::size_t instance_limit = 10'000'000;

/// False for NaN too.
inline bool is_moderate(double value) {
    return std::abs(value) <= largest_magnitude;
}

inline float clamped(double value, double least = 0, double most = 1) {
    return static_cast<float>(std::clamp(value, least, most));
}

/// From CIE XYZ, by the matrix of IEC 61966-2-1.
inline Rgb rgb_of_xyz(float x, float y, float z) {
    return {3.2406F * x - 1.5372F * y - 0.4986F * z, -0.9689F * x + 1.8758F * y + 0.0415F * z,
            0.0557F * x - 0.2040F * y + 1.0570F * z};
}

/// The file being read, and where its complaints go. Each message starts with the file's name.
class Import {
public:
    Import(std::filesystem::path path, std::vector<std::string>& warnings, std::string variant = {})
        : path_(std::move(path)), warnings_(warnings), variant_(std::move(variant)) {}

    const std::filesystem::path& path() const { return path_; }
    std::vector<std::string>& warnings() { return warnings_; }
    /// The KHR_materials_variants variant that is asked for, if any.
    const std::string& variant() const { return variant_; }

    /// A reader says so when it turns a model upright whose file has z up.
    void note_z_up() { has_z_up_ = true; }
    bool has_z_up() const { return has_z_up_; }

    template <typename... Values>
    [[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) const {
        throw InputError(message(fmt::format(format, std::forward<Values>(values)...)));
    }

    /// The same warning is given only once, and a file gives at most 100.
    template <typename... Values>
    void warn(fmt::format_string<Values...> format, Values&&... values) {
        add_warning(fmt::format(format, std::forward<Values>(values)...));
    }

    /// For what may be true of many nodes, meshes or materials: it is said once, with the first of them.
    void warn_about(std::string_view kind, const std::string& name, std::size_t number,
                    const std::string& cause) {
        if (!causes_.insert(cause).second) return;
        warn("{} (first in {} {})", cause, kind, name.empty() ? std::to_string(number) : "'" + name + "'");
    }

    /// Without the file's name. Empty if there has been none.
    const std::string& first_warning() const { return first_warning_; }

    /// Finds and notes a file that `referrer` names, as find_referenced_file() does, or else in one of the
    /// folders nearby in which models keep their textures.
    std::optional<std::filesystem::path> find(const std::filesystem::path& referrer, const std::string& name);
    const std::vector<std::filesystem::path>& referenced_files() const { return referenced_files_; }

    /// Reads a file that holds the model's geometry, whose size then counts towards expansion_limit().
    std::string read_data(const std::filesystem::path& path);
    /// Compression, or naming the same data many times, lets a small file stand for any amount of geometry.
    std::uint64_t expansion_limit() const { return (std::uint64_t{512} << 20U) + 1000 * bytes_read_; }
    /// Refuses the file if `bytes` are over that limit.
    void check_expansion(double bytes) const;

private:
    std::string message(std::string cause) const;
    void add_warning(std::string cause);
    std::optional<std::filesystem::path> find_in_texture_folders(const std::filesystem::path& referrer,
                                                                 std::string name);

    std::filesystem::path path_;
    std::vector<std::string>& warnings_;
    std::string variant_;
    std::set<std::string> causes_;
    bool has_z_up_ = false;
    std::vector<std::filesystem::path> referenced_files_;
    std::map<std::pair<std::filesystem::path, std::filesystem::path>, std::vector<std::filesystem::path>>
        texture_folders_;
    std::string first_warning_;
    std::size_t warning_count_ = 0;
    std::uint64_t bytes_read_ = 0;
};

/// These throw InputError if the file cannot be read.
std::ifstream open_input(const std::filesystem::path& path);
std::string read_input(const std::filesystem::path& path);

/// Finds the file that `referrer` calls `name`. Names often come from another machine, so backslashes may
/// separate folders, letters may be in another case, and a file whose folder is gone is sought beside the
/// referrer. Only an ordinary file is ever found, never a folder or a pipe. A name that stands for tiles is
/// found where one of them is, and keeps its <UDIM>.
std::optional<std::filesystem::path> find_referenced_file(const std::filesystem::path& referrer,
                                                          std::string name);

}  // namespace equilux
