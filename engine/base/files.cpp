#include "engine/base/files.hpp"

#include <atomic>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/system/files.hpp"
#include "engine/system/process.hpp"

namespace equilux {

namespace fs = std::filesystem;

namespace {

/// Hashed, because the file's own name may already be as long as a name can be.
std::string temporary_prefix(const fs::path& target) {
    return fmt::format(".equilux-{:x}-", fs::hash_value(target.filename()));
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& path) : path_(path) {
    if (const std::optional<os::File> in_place = os::open_in_place(path)) {
        file_ = *in_place;
        if (file_ == os::no_file) fail();
        return;
    }
    std::error_code unreachable;  // creating the file reports it better
    const fs::file_status status = fs::status(path, unreachable);
    // Renaming would replace a file that its owner has protected.
    if (fs::exists(status) && !os::may_write(path)) fail();
    static std::atomic<unsigned> serial{0};
    target_ = fs::exists(status) && fs::is_symlink(path) ? fs::canonical(path) : path;
    temporary_ = target_.parent_path() /
                 fmt::format("{}{}-{}.tmp", temporary_prefix(target_), os::process_id(), serial++);
    file_ = os::create_file(temporary_);
    if (file_ == os::no_file) fail();
    if (fs::exists(status)) fs::permissions(temporary_, status.permissions(), unreachable);
}

AtomicFile::~AtomicFile() {
    if (file_ != os::no_file) os::close_file(file_);
    std::error_code ignored;
    if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void AtomicFile::write(std::string_view bytes) {
    if (!os::write_all(file_, bytes)) fail();
}

void AtomicFile::seek(std::uint64_t offset) {
    if (!os::seek_file(file_, offset)) fail();
}

void AtomicFile::commit() {
    if (!os::close_file(std::exchange(file_, os::no_file))) fail();
    if (!temporary_.empty() && !os::replace_file(temporary_, target_)) fail();
    temporary_.clear();
}

void AtomicFile::commit_durably() {
    if (!os::flush_to_disk(file_)) fail();
    commit();
    // The new name is lost in a power cut until its folder is written too.
    if (!os::flush_folder(fs::absolute(target_).parent_path())) fail();
}

void AtomicFile::fail() const {
    const std::error_code cause = os::last_error();
    throw std::system_error(cause, "cannot write " + path_.string());
}

FileLock::FileLock(const fs::path& path) {
    std::error_code unreachable;
    const fs::path target = fs::weakly_canonical(fs::absolute(path), unreachable);
    if (unreachable) return;
    path_ = target.parent_path() / fmt::format(".equilux-{:x}.lock", fs::hash_value(target.filename()));
    const os::Lock lock = os::lock_file(path_);
    if (lock.held_by_another) throw InputError(fmt::format("{} is in use by another render", path.string()));
    file_ = lock.file;
}

FileLock::~FileLock() {
    if (file_ != os::no_file) os::unlock_file(path_, file_);
}

void write_file(const fs::path& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

std::string read_file(const fs::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return std::move(bytes).str();
}

void UnfinishedFiles::remove(const fs::path& path) {
    std::error_code ignored;
    const fs::path target = fs::weakly_canonical(fs::absolute(path), ignored);
    const auto [entry, is_new] = names_by_folder_.try_emplace(target.parent_path());
    auto& [folder, names] = *entry;
    if (is_new) {
        for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
            if (file.extension() == ".tmp") names.push_back(file.filename().string());
        }
    }
    for (const std::string& name : names) {
        if (name.starts_with(temporary_prefix(target))) fs::remove(folder / name, ignored);
    }
}

void require_writable(const fs::path& path) {
    std::error_code error;
    // Opening and closing a pipe would tell its reader that the output is over.
    if (fs::is_fifo(path, error)) return;
    if (error == std::errc::filename_too_long)
        throw std::system_error(error, "cannot write " + path.string());
    const AtomicFile trial(path);
}

fs::path cache_folder() {
    return os::cache_home() / "equilux";
}

fs::path config_folder() {
    return os::config_home() / "equilux";
}

}  // namespace equilux
