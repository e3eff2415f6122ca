#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>

namespace equilux::os {

/// A descriptor or a handle. A call that fails gives no_file or false, and last_error() then has the cause.
using File = std::intptr_t;
inline constexpr File no_file = -1;

std::error_code last_error();

/// Opens what cannot be replaced by renaming: standard output or error, a device or a pipe. Empty for any
/// other path.
std::optional<File> open_in_place(const std::filesystem::path& path);
/// Makes an empty file, without following a link.
File create_file(const std::filesystem::path& path);
bool may_write(const std::filesystem::path& path);
bool write_all(File file, std::string_view bytes);
/// Moves to that many bytes from the start.
bool seek_file(File file, std::uint64_t offset);
bool close_file(File file);

/// In one step, so that `target` is always one file or the other.
bool replace_file(const std::filesystem::path& source, const std::filesystem::path& target);
/// After these two, a file's bytes and its name survive a power cut.
bool flush_to_disk(File file);
bool flush_folder(const std::filesystem::path& folder);

struct Lock {
    File file = no_file;
    bool held_by_another = false;
};

/// Makes a file that only one holder can have at a time. The process's death lets it go.
Lock lock_file(const std::filesystem::path& path);
/// Also removes it.
void unlock_file(const std::filesystem::path& path, File file);

/// Empty where it is not known.
std::filesystem::path home_folder();
std::filesystem::path program_file();

/// Where all of this user's programs keep such files.
std::filesystem::path cache_home();
std::filesystem::path config_home();

}  // namespace equilux::os
