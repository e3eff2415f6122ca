#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "engine/io/import.hpp"

namespace equilux {

/// Nothing if it is damaged.
std::optional<std::string> decode_base64(std::string_view text);

/// With each %XX replaced by its byte.
std::string unescaped(std::string uri);

/// The content of a `data:` URI in base 64. Nothing if it is some other text, or damaged.
std::optional<std::string> decode_data_uri(std::string_view uri);

/// Finds and notes the file that the model names by `uri`.
std::optional<std::filesystem::path> find_uri(Import& import, const std::string& uri);

}  // namespace equilux
