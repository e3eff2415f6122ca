#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// Compiled programs and tuned sizes, under the XDG cache folder. The cache only ever saves time:
// an entry that is damaged counts as missing, and one that cannot be written is not kept.

namespace equilux {

/// Sixteen hexadecimal digits.
std::string cache_digest(std::string_view bytes);

class CacheEntry {
public:
    /// `name` is the digest of all that the value depends on.
    CacheEntry(std::string_view kind, std::string name);

    const std::string& name() const { return name_; }
    const std::filesystem::path& path() const { return path_; }

    /// It may yet be damaged.
    bool exists() const;
    std::optional<std::string> read() const;
    void write(std::string_view value) const;
    /// Makes its folder, if need be.
    bool is_writable() const;

private:
    std::string seal(std::string_view value) const;

    std::string name_;
    std::filesystem::path path_;
};

}  // namespace equilux
