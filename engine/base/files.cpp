#include "engine/base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "engine/base/error.hpp"

namespace equilux {

namespace fs = std::filesystem;

namespace {

fs::path xdg_folder(const char* variable, const char* under_home) {
    const char* base = std::getenv(variable);
    if (base != nullptr && fs::path(base).is_absolute()) return fs::path(base) / "equilux";
    const char* home = std::getenv("HOME");
    return fs::path(home != nullptr ? home : "/") / under_home / "equilux";
}

/// Hashed, because the file's own name may already be as long as a name can be.
std::string temporary_prefix(const fs::path& target) {
    return fmt::format(".equilux-{:x}-", fs::hash_value(target.filename()));
}

/// The descriptor of standard output or error, if that is what `path` names; otherwise -1.
int standard_stream(const fs::path& path) {
    struct stat named{}, stream{};
    if (::stat(path.c_str(), &named) != 0) return -1;
    for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
        if (::fstat(descriptor, &stream) == 0 && stream.st_dev == named.st_dev &&
            stream.st_ino == named.st_ino)
            return descriptor;
    }
    return -1;
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& path) : path_(path) {
    std::error_code unreachable;  // open() reports it better
    const fs::file_status status = fs::status(path, unreachable);
    if (const int stream = standard_stream(path); stream >= 0) {
        // It may be a log file, which renaming would replace and reopening would write over.
        descriptor_ = ::fcntl(stream, F_DUPFD_CLOEXEC, 0);
    } else if (fs::exists(status) && !fs::is_regular_file(status)) {
        descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    } else {
        // Renaming would replace a file that its owner has protected.
        if (fs::exists(status) && ::access(path.c_str(), W_OK) != 0) fail();
        static std::atomic<unsigned> serial{0};
        target_ = fs::exists(status) ? fs::canonical(path) : path;
        temporary_ = target_.parent_path() /
                     fmt::format("{}{}-{}.tmp", temporary_prefix(target_), ::getpid(), serial++);
        descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
    }
    if (descriptor_ < 0) fail();
    if (fs::is_regular_file(status)) fs::permissions(temporary_, status.permissions(), unreachable);
}

AtomicFile::~AtomicFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) fail();
        if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
}

void AtomicFile::commit() {
    if (::close(std::exchange(descriptor_, -1)) != 0) fail();
    if (!temporary_.empty() && ::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
    temporary_.clear();
}

void AtomicFile::commit_durably() {
    if (::fsync(descriptor_) != 0) fail();
    commit();
    // The new name is lost in a power cut until its folder is written too. Not every file system can do that.
    descriptor_ = ::open(fs::absolute(target_).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor_ >= 0 && ::fsync(descriptor_) != 0 && errno != EINVAL) fail();
}

void AtomicFile::fail() const {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot write " + path_.string());
}

FileLock::FileLock(const fs::path& path) {
    std::error_code unreachable;
    const fs::path target = fs::weakly_canonical(fs::absolute(path), unreachable);
    if (unreachable) return;
    path_ = target.parent_path() / fmt::format(".equilux-{:x}.lock", fs::hash_value(target.filename()));
    for (;;) {
        descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor_ < 0) return;
        if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            ::close(descriptor_);
            throw InputError(fmt::format("{} is in use by another render", path.string()));
        }
        // Its last holder may have removed the file between our opening and locking it.
        struct stat status{};
        if (::fstat(descriptor_, &status) != 0 || status.st_nlink > 0) return;
        ::close(descriptor_);
    }
}

FileLock::~FileLock() {
    if (descriptor_ < 0) return;
    ::unlink(path_.c_str());
    ::close(descriptor_);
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

void remove_unfinished(const fs::path& path) {
    std::error_code ignored;
    const fs::path target = fs::weakly_canonical(fs::absolute(path), ignored);
    for (const fs::path& file : fs::directory_iterator(target.parent_path(), ignored)) {
        if (file.filename().string().starts_with(temporary_prefix(target))) fs::remove(file, ignored);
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
    return xdg_folder("XDG_CACHE_HOME", ".cache");
}

fs::path config_folder() {
    return xdg_folder("XDG_CONFIG_HOME", ".config");
}

}  // namespace equilux
