#include "engine/system/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace equilux::os {

namespace fs = std::filesystem;

std::error_code last_error() {
    return {errno, std::generic_category()};
}

std::optional<File> open_in_place(const fs::path& path) {
    struct stat named{}, stream{};
    if (::stat(path.c_str(), &named) != 0) return std::nullopt;
    for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
        // It may be a log file, which renaming would replace and reopening would write over.
        if (::fstat(descriptor, &stream) == 0 && stream.st_dev == named.st_dev &&
            stream.st_ino == named.st_ino)
            return ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    }
    if (S_ISREG(named.st_mode)) return std::nullopt;
    return ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
}

File create_file(const fs::path& path) {
    return ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
}

bool may_write(const fs::path& path) {
    return ::access(path.c_str(), W_OK) == 0;
}

bool write_all(File file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(static_cast<int>(file), bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
}

bool seek_file(File file, std::uint64_t offset) {
    return ::lseek(static_cast<int>(file), static_cast<off_t>(offset), SEEK_SET) >= 0;
}

bool close_file(File file) {
    return ::close(static_cast<int>(file)) == 0;
}

bool replace_file(const fs::path& source, const fs::path& target) {
    return std::rename(source.c_str(), target.c_str()) == 0;
}

bool flush_to_disk(File file) {
    return ::fsync(static_cast<int>(file)) == 0;
}

bool flush_folder(const fs::path& folder) {
    const int descriptor = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return true;
    const bool flushed = ::fsync(descriptor) == 0 || errno == EINVAL;  // not every file system can
    const int cause = errno;
    ::close(descriptor);
    errno = cause;
    return flushed;
}

Lock lock_file(const fs::path& path) {
    for (;;) {
        const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor < 0) return {};
        if (::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            ::close(descriptor);
            return {.held_by_another = true};
        }
        // Its last holder may have removed the file between our opening and locking it.
        struct stat status{};
        if (::fstat(descriptor, &status) != 0 || status.st_nlink > 0) return {descriptor};
        ::close(descriptor);
    }
}

void unlock_file(const fs::path& path, File file) {
    ::unlink(path.c_str());
    close_file(file);
}

}  // namespace equilux::os
