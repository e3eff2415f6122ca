#include "engine/system/files.hpp"

#include <algorithm>

#include "engine/system/windows/win32.hpp"

namespace equilux::os {

namespace fs = std::filesystem;

namespace {

constexpr DWORD shared_with_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

File open_to_write(const fs::path& path, DWORD sharing, DWORD disposition,
                   DWORD flags = FILE_ATTRIBUTE_NORMAL) {
    return file_of(::CreateFileW(path.c_str(), GENERIC_WRITE, sharing, nullptr, disposition, flags, nullptr));
}

File copy_of_stream(DWORD stream) {
    const HANDLE self = ::GetCurrentProcess();
    HANDLE copy = nullptr;
    const BOOL copied =
        ::DuplicateHandle(self, ::GetStdHandle(stream), self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
    return copied != FALSE ? file_of(copy) : no_file;
}

}  // namespace

std::error_code last_error() {
    return {static_cast<int>(::GetLastError()), std::system_category()};
}

std::optional<File> open_in_place(const fs::path& path) {
    // Windows has no names of its own for these.
    if (path == "/dev/stdout") return copy_of_stream(STD_OUTPUT_HANDLE);
    if (path == "/dev/stderr") return copy_of_stream(STD_ERROR_HANDLE);
    std::error_code unreachable;
    // The full name of a device or a pipe is such as \\.\NUL.
    if (!fs::absolute(path, unreachable).native().starts_with(LR"(\\.\)")) return std::nullopt;
    return open_to_write(path, shared_with_all, OPEN_EXISTING);
}

File create_file(const fs::path& path) {
    return open_to_write(path, 0, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL | FILE_FLAG_OPEN_REPARSE_POINT);
}

bool may_write(const fs::path& path) {
    const File file = open_to_write(path, shared_with_all, OPEN_EXISTING);
    // A viewer that has it open now may well have closed it by the time that it is replaced.
    return file != no_file ? close_file(file) : ::GetLastError() == ERROR_SHARING_VIOLATION;
}

bool write_all(File file, std::string_view bytes) {
    for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
        const auto part = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1U << 24U));
        if (::WriteFile(handle_of(file), bytes.data(), part, &written, nullptr) == FALSE) return false;
    }
    return true;
}

bool seek_file(File file, std::uint64_t offset) {
    const LARGE_INTEGER place{.QuadPart = static_cast<LONGLONG>(offset)};
    return ::SetFilePointerEx(handle_of(file), place, nullptr, FILE_BEGIN) != FALSE;
}

bool close_file(File file) {
    return ::CloseHandle(handle_of(file)) != FALSE;
}

bool replace_file(const fs::path& source, const fs::path& target) {
    // A file cannot be replaced while it is open, and virus scanners and viewers open new ones for a moment.
    for (DWORD pause_ms = 1;; pause_ms *= 2) {
        if (::MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
            return true;
        const DWORD cause = ::GetLastError();
        if (pause_ms > 1024 || (cause != ERROR_ACCESS_DENIED && cause != ERROR_SHARING_VIOLATION))
            return false;
        ::Sleep(pause_ms);
    }
}

bool flush_to_disk(File file) {
    return ::FlushFileBuffers(handle_of(file)) != FALSE;
}

bool flush_folder(const fs::path& /*folder*/) {
    return true;  // replace_file() has written the name through
}

Lock lock_file(const fs::path& path) {
    const File file = open_to_write(path, 0, OPEN_ALWAYS, FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE);
    return {file, file == no_file && ::GetLastError() == ERROR_SHARING_VIOLATION};
}

void unlock_file(const fs::path& /*path*/, File file) {
    close_file(file);
}

}  // namespace equilux::os
