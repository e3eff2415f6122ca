#include "engine/device/disk_cache.hpp"

#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "engine/base/files.hpp"

namespace equilux {

std::string cache_digest(std::string_view bytes) {
    return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

CacheEntry::CacheEntry(std::string_view kind, std::string name)
    : name_(std::move(name)), path_(cache_folder() / fmt::format("{}.{}", name_, kind)) {}

bool CacheEntry::exists() const {
    std::error_code unreachable;
    return std::filesystem::exists(path_, unreachable);
}

std::optional<std::string> CacheEntry::read() const {
    try {
        const std::string entry = read_file(path_);
        std::string value = entry.substr(entry.find('\n') + 1);
        if (entry.starts_with(seal(value))) return value;
        return std::nullopt;
    } catch (const std::system_error&) {
        return std::nullopt;
    }
}

void CacheEntry::write(std::string_view value) const {
    try {
        std::filesystem::create_directories(path_.parent_path());
        write_file(path_, seal(value) + std::string(value));
    } catch (const std::system_error&) {
        return;
    }
}

bool CacheEntry::is_writable() const {
    try {
        std::filesystem::create_directories(path_.parent_path());
        require_writable(path_);
        return true;
    } catch (const std::system_error&) {
        return false;
    }
}

/// A runtime may crash on a damaged binary, so it must never see one.
std::string CacheEntry::seal(std::string_view value) const {
    return name_ + cache_digest(value) + '\n';
}

}  // namespace equilux
