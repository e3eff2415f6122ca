#include "engine/opencl/runtime/disk_cache.hpp"

#include <system_error>

#include <fmt/core.h>

#include "engine/base/files.hpp"

namespace equilux {

namespace {

std::string digest(std::string_view bytes) {
    return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

std::filesystem::path entry_path(std::string_view kind, std::string_view key) {
    return cache_folder() / fmt::format("{}.{}", digest(key), kind);
}

/// A runtime may crash on a damaged binary, so it must never see one.
std::string seal(std::string_view key, std::string_view value) {
    return digest(key) + digest(value) + '\n';
}

}  // namespace

std::optional<std::string> read_cache(std::string_view kind, std::string_view key) {
    try {
        const std::string entry = read_file(entry_path(kind, key));
        std::string value = entry.substr(entry.find('\n') + 1);
        if (entry.starts_with(seal(key, value))) return value;
        return std::nullopt;
    } catch (const std::system_error&) {
        return std::nullopt;
    }
}

void write_cache(std::string_view kind, std::string_view key, std::string_view value) {
    try {
        std::filesystem::create_directories(cache_folder());
        write_file(entry_path(kind, key), seal(key, value) + std::string(value));
    } catch (const std::system_error&) {
        return;
    }
}

}  // namespace equilux
