#include "engine/film/cryptomatte.hpp"

#include <bit>
#include <cstring>
#include <unordered_map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace equilux {

std::uint32_t murmur_hash(std::string_view text) {
    std::uint32_t hash = 0;
    for (std::size_t start = 0; start < text.size(); start += 4) {
        const std::string_view part = text.substr(start, 4);
        std::uint32_t word = 0;
        for (std::size_t i = 0; i < part.size(); ++i)
            word |= std::uint32_t{static_cast<unsigned char>(part[i])} << 8 * i;
        hash ^= std::rotl(word * 0xcc9e2d51U, 15) * 0x1b873593U;
        if (part.size() == 4) hash = std::rotl(hash, 13) * 5 + 0xe6546b64U;
    }
    hash ^= static_cast<std::uint32_t>(text.size());
    hash = (hash ^ hash >> 16) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    return hash ^ hash >> 16;
}

namespace {

/// A compositor hashes the names that it reads in the manifest, so bytes that JSON cannot hold are replaced
/// first.
std::string as_utf8(const std::string& name) {
    using nlohmann::json;
    return json::parse(json(name).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace

std::uint32_t cryptomatte_id(std::string_view name) {
    const std::uint32_t hash = murmur_hash(name), exponent = hash >> 23 & 255;
    // A denormal, an infinity or a NaN would not survive a compositor.
    return exponent == 0 || exponent == 255 ? hash ^ 1U << 23 : hash;
}

std::vector<std::string> cryptomatte_channels(std::string_view layer) {
    std::vector<std::string> names(2 * cryptomatte_ranks);
    for (std::size_t i = 0; i < names.size(); ++i)
        names[i] = fmt::format("{}{:02}.{}", layer, i / 4, "RGBA"[i % 4]);
    return names;
}

void store_ranks(std::span<const Coverage> ranks, float* values) {
    static_assert(sizeof(Coverage) == 2 * sizeof(float));
    std::memcpy(values, ranks.data(), ranks.size_bytes());
}

void finish_cryptomatte(ImagePass& pass, const std::string& layer,
                        const std::function<std::string(std::uint32_t)>& name_of) {
    nlohmann::json manifest = nlohmann::json::object();
    std::unordered_map<std::uint32_t, std::uint32_t> ids;
    const auto id_of = [&](std::uint32_t index) {
        const auto [entry, is_new] = ids.try_emplace(index);
        if (is_new) {
            const std::string name = as_utf8(name_of(index));
            entry->second = cryptomatte_id(name);
            manifest[name] = fmt::format("{:08x}", entry->second);
        }
        return std::bit_cast<float>(entry->second);
    };
    for (std::size_t i = 0; i < pass.values.size(); i += 2) {
        if (pass.values[i + 1] > 0) pass.values[i] = id_of(std::bit_cast<std::uint32_t>(pass.values[i]));
    }

    const std::string prefix = fmt::format("cryptomatte/{:07x}/", cryptomatte_id(layer) >> 4);
    pass.attributes = {{prefix + "name", layer},
                       {prefix + "hash", "MurmurHash3_32"},
                       {prefix + "conversion", "uint32_to_float32"},
                       {prefix + "manifest", manifest.dump(-1, ' ', true)}};
}

}  // namespace equilux
