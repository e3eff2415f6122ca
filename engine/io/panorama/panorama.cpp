#include "engine/io/panorama/panorama.hpp"

#include <algorithm>
#include <new>

#include "engine/io/blend/blend_reader.hpp"
#include "engine/system/limits.hpp"

namespace equilux {

void check_panorama_size(std::int64_t width, std::int64_t height, const Import& import) {
    if (width < 1 || height < 1 || width > texture_side_limit || height > texture_side_limit / 2) {
        import.fail("found {}x{} pixels, and the limit is {}x{}", width, height, texture_side_limit,
                    texture_side_limit / 2);
    }
}

EnvironmentMap empty_panorama(std::int64_t width, std::int64_t height, const Import& import) {
    check_panorama_size(width, height, import);
    const std::uint64_t bytes = sizeof(Rgb) * width * height;
    EnvironmentMap map{.width = static_cast<int>(width), .height = static_cast<int>(height)};
    try {
        if (bytes > os::available_memory()) throw std::bad_alloc();
        map.texels.reserve(width * height);
    } catch (const std::bad_alloc&) {
        import.fail("its {}x{} pixels need {} MiB, which is more memory than is available", width, height,
                    bytes >> 20U);
    }
    return map;
}

Environment load_environment(const std::filesystem::path& path, std::vector<std::string>& warnings) {
    Import import(path, warnings);
    if (std::error_code absent; std::filesystem::is_other(path, absent))
        import.fail("expected an ordinary file, not a pipe or a device");
    if (is_read_by_blender(path)) return read_blender_world(import);
    std::string start(4, '\0');
    open_input(path).read(start.data(), std::ssize(start));
    const bool is_exr = start == "\x76\x2F\x31\x01";
    if (!is_exr && !start.starts_with("#?")) import.fail("expected a Radiance .hdr or an OpenEXR .exr image");
    EnvironmentMap map = is_exr ? read_exr(import) : read_radiance(import);
    map.path = std::filesystem::absolute(path);

    bool unusable = false;
    for (Rgb& texel : map.texels) {
        for (float* value : {&texel.r, &texel.g, &texel.b}) {
            unusable = unusable || !is_moderate(*value);
            // Small negative values are normal after a change of colour space.
            *value = is_moderate(*value) ? std::max(*value, 0.0F) : 0;
        }
    }
    if (unusable) import.warn("infinite, NaN or enormous values were set to zero");
    if (map.width != 2 * map.height) {
        import.warn("{}x{} is not the 2:1 shape of a panorama, so it is stretched", map.width, map.height);
    }
    return {{1, 1, 1}, std::make_shared<const EnvironmentMap>(std::move(map))};
}

}  // namespace equilux
