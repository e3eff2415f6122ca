#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/system/files.hpp"

namespace equilux {

/// A file that appears whole or not at all: it is written under a temporary name, then renamed.
/// A link is followed, and a device or pipe such as /dev/stdout is written in place.
/// Every failure is a std::system_error that names the file.
class AtomicFile {
public:
    explicit AtomicFile(const std::filesystem::path& path);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    void write(std::string_view bytes);
    /// False for a device or a pipe.
    bool can_seek() const { return !temporary_.empty(); }
    void seek(std::uint64_t offset);
    void commit();
    /// As commit(), and the file then survives a power cut.
    void commit_durably();

private:
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::filesystem::path target_;
    std::filesystem::path temporary_;
    os::File file_ = os::no_file;
};

/// Marks a file as in use for as long as this lives, or until the process dies. The lock is on a hidden file
/// beside it, since the file itself is replaced at each writing.
class FileLock {
public:
    /// Throws InputError if another holds it, in this process or any other. Where no lock can be made, as in
    /// a folder that cannot be written, it holds nothing.
    explicit FileLock(const std::filesystem::path& path);
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

private:
    std::filesystem::path path_;
    os::File file_ = os::no_file;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);
std::string read_file(const std::filesystem::path& path);

/// The temporary files of programs that were killed while writing. A folder is listed only the first time,
/// since it may hold many thousands of frames.
class UnfinishedFiles {
public:
    /// Removes those that were to become `path`.
    void remove(const std::filesystem::path& path);

private:
    std::map<std::filesystem::path, std::vector<std::string>> names_by_folder_;
};

/// Throws what writing `path` would throw, and leaves it untouched.
void require_writable(const std::filesystem::path& path);

/// Equilux's folders among the user's own. They may not exist yet.
std::filesystem::path cache_folder();
std::filesystem::path config_folder();

}  // namespace equilux
