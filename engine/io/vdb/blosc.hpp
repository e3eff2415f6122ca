#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace equilux::vdb {

/// Decodes a Blosc 1 chunk of `size` bytes, as OpenVDB writes them: shuffled by bytes, and compressed by LZ4.
/// Throws MalformedBytes if it is damaged, and InputError if it has another codec.
std::string unpack_blosc(std::string_view chunk, std::size_t size);

}  // namespace equilux::vdb
