#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>
#include <vector>

#include "engine/io/images/decoders.hpp"

namespace equilux {

namespace {

/// Takes a number of the header, with the comments before it and the one space after it.
int take_pnm_number(std::string_view& bytes) {
    while (!bytes.empty() && std::isdigit(static_cast<unsigned char>(bytes[0])) == 0)
        bytes.remove_prefix(bytes[0] == '#' ? std::min(bytes.find_first_of("\r\n"), bytes.size()) : 1);
    int number = 0;
    const std::size_t length =
        std::from_chars(bytes.data(), bytes.data() + bytes.size(), number).ptr - bytes.data();
    if (number < 1 || number > 65535 || length == bytes.size())
        throw std::runtime_error("its PNM header is damaged");
    bytes.remove_prefix(length + 1);
    return number;
}

}  // namespace

TextureImage decode_deep_pnm(std::string_view bytes) {
    const std::size_t channels = bytes.starts_with("P6") ? 3 : 1;
    bytes.remove_prefix(2);
    const int width = take_pnm_number(bytes), height = take_pnm_number(bytes);
    const unsigned white = take_pnm_number(bytes);
    const std::size_t count = static_cast<std::size_t>(width) * height;
    if (bytes.size() < 2 * channels * count) throw std::runtime_error("the file is truncated");
    std::vector<std::uint16_t> rgba(4 * count, 65535);
    for (std::size_t texel = 0; texel < count; ++texel) {
        for (std::size_t channel = 0; channel < 3; ++channel) {
            const std::size_t at = 2 * (texel * channels + channel % channels);
            const unsigned code =
                256U * static_cast<std::uint8_t>(bytes[at]) + static_cast<std::uint8_t>(bytes[at + 1]);
            rgba[4 * texel + channel] = (std::min(code, white) * 65535 + white / 2) / white;
        }
    }
    return short_image(width, height, rgba);
}

}  // namespace equilux
