#pragma once

#include <optional>
#include <string>
#include <string_view>

// Compiled programs and tuned sizes, under the XDG cache folder. The cache only ever saves time:
// an entry that is damaged counts as missing, and one that cannot be written is not kept.

namespace equilux {

std::optional<std::string> read_cache(std::string_view kind, std::string_view key);
void write_cache(std::string_view kind, std::string_view key, std::string_view value);

}  // namespace equilux
