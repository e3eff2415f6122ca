#include "engine/io/uri.hpp"

#include <array>
#include <charconv>
#include <cstdint>

namespace equilux {

namespace {

constexpr std::uint8_t no_digit = 64;

constexpr auto base64_digits = [] {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::uint8_t, 256> digits{};
    digits.fill(no_digit);
    for (std::uint8_t i = 0; i < no_digit; ++i) digits[alphabet[i]] = i;
    return digits;
}();

}  // namespace

std::string unescaped(std::string uri) {
    for (std::size_t at = uri.find('%'); at != std::string::npos && at + 2 < uri.size();
         at = uri.find('%', at + 1)) {
        unsigned char letter = 0;
        const char* end = &uri[at + 3];
        if (std::from_chars(&uri[at + 1], end, letter, 16).ptr == end)
            uri.replace(at, 3, 1, static_cast<char>(letter));
    }
    return uri;
}

std::optional<std::string> decode_base64(std::string_view text) {
    std::string bytes;
    bytes.reserve(text.size() / 4 * 3);
    unsigned bits = 0, count = 0;
    for (const unsigned char letter : text) {
        if (letter == '=' || letter <= ' ') continue;
        if (base64_digits[letter] == no_digit) return std::nullopt;
        bits = (bits << 6U) | base64_digits[letter];
        count += 6;
        if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
    }
    return bytes;
}

std::optional<std::string> decode_data_uri(std::string_view uri) {
    constexpr std::string_view mark = ";base64,";
    const std::size_t start = uri.starts_with("data:") ? uri.find(mark) : std::string_view::npos;
    return start == std::string_view::npos ? std::nullopt : decode_base64(uri.substr(start + mark.size()));
}

std::optional<std::filesystem::path> find_uri(Import& import, const std::string& uri) {
    // Exporters do not always escape their names.
    const std::optional<std::filesystem::path> found = import.find(import.path(), unescaped(uri));
    return found ? found : import.find(import.path(), uri);
}

}  // namespace equilux
