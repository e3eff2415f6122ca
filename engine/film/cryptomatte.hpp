#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/film/image.hpp"

namespace equilux {

/// Austin Appleby's MurmurHash3, of 32 bits and with a seed of 0.
std::uint32_t murmur_hash(std::string_view text);

/// The bits of the float that stands for a name, by the Cryptomatte specification 1.2.
std::uint32_t cryptomatte_id(std::string_view name);

/// How much of a pixel one name covers.
struct Coverage {
    std::uint32_t name = 0;  ///< An index, which `name_of` knows.
    float share = 0;
};

inline constexpr std::size_t cryptomatte_ranks = 6;

/// An id and a coverage for each rank.
std::vector<std::string> cryptomatte_channels(std::string_view layer);

/// Stores one pixel's ranks, the greatest share first, with indices in place of ids for now.
void store_ranks(std::span<const Coverage> ranks, float* values);

/// Turns those indices into ids, and adds the attributes that compositors look for. The manifest lists the
/// names that appear.
void finish_cryptomatte(ImagePass& pass, const std::string& layer,
                        const std::function<std::string(std::uint32_t)>& name_of);

}  // namespace equilux
