#include "engine/io/panorama/panorama.hpp"

#include <algorithm>
#include <cstdint>

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <stb_image.h>

#include "engine/io/import.hpp"

namespace equilux {

namespace {

void check_size(std::int64_t width, std::int64_t height, const Import& import) {
    if (width < 1 || height < 1 || width > texture_side_limit || height > texture_side_limit / 2) {
        import.fail("found {}x{} pixels, and the limit is {}x{}", width, height, texture_side_limit,
                    texture_side_limit / 2);
    }
}

void allocate(EnvironmentMap& map, std::int64_t width, std::int64_t height, const Import& import) {
    check_size(width, height, import);
    map.width = static_cast<int>(width);
    map.height = static_cast<int>(height);
    map.texels.resize(static_cast<std::size_t>(width * height));
}

/// Reads floats rather than halves, in which a sun overflows.
EnvironmentMap read_exr(const Import& import) try {
    Imf::InputFile file(import.path().c_str());
    const Imath::Box2i window = file.header().dataWindow();
    EnvironmentMap map;
    allocate(map, std::int64_t{window.max.x} - window.min.x + 1,
             std::int64_t{window.max.y} - window.min.y + 1, import);
    Imf::FrameBuffer frame;
    for (const auto& [name, channel] : {std::pair{"R", &Rgb::r}, {"G", &Rgb::g}, {"B", &Rgb::b}}) {
        if (file.header().channels().findChannel(name) == nullptr) {
            import.fail("found no {} channel, expected an image with R, G and B", name);
        }
        frame.insert(name, Imf::Slice::Make(Imf::FLOAT, &(map.texels[0].*channel), window, sizeof(Rgb),
                                            sizeof(Rgb) * map.width));
    }
    file.setFrameBuffer(frame);
    file.readPixels(window.min.y, window.max.y);
    return map;
} catch (const Iex::BaseExc& error) {
    import.fail("damaged or truncated OpenEXR file: {}", error.what());
}

/// stb_image takes the end of a file for zeros, so the only sign of truncation is that it asks for more.
/// It is then given line ends, because it would decode runs of length zero for ever.
struct WatchedBytes {
    std::string_view rest;
    bool ran_out = false;

    static int read(void* self, char* target, int wanted) {
        auto& bytes = *static_cast<WatchedBytes*>(self);
        const std::size_t count = bytes.rest.copy(target, wanted);
        bytes.rest.remove_prefix(count);
        if (count > 0 || wanted == 0) return static_cast<int>(count);
        bytes.ran_out = true;
        std::fill_n(target, wanted, '\n');
        return wanted;
    }
    static void skip(void* self, int count) {
        std::string_view& rest = static_cast<WatchedBytes*>(self)->rest;
        rest.remove_prefix(std::min<std::size_t>(count, rest.size()));
    }
    static int at_end(void* self) { return static_cast<WatchedBytes*>(self)->rest.empty() ? 1 : 0; }
};

EnvironmentMap read_hdr(std::string_view content, const Import& import) {
    const stbi_io_callbacks callbacks{WatchedBytes::read, WatchedBytes::skip, WatchedBytes::at_end};
    int width = 0;
    int height = 0;
    int channels = 0;
    WatchedBytes header{content};
    if (stbi_info_from_callbacks(&callbacks, &header, &width, &height, &channels) != 0)
        check_size(width, height, import);
    // At best, a run of 127 pixels takes 8 bytes. stb_image would first fill all the memory that is claimed.
    if (std::int64_t{width} * height > 16 * std::ssize(content)) import.fail("the file is truncated");
    WatchedBytes bytes{content};
    const std::unique_ptr<float, decltype(&stbi_image_free)> values(
        stbi_loadf_from_callbacks(&callbacks, &bytes, &width, &height, &channels, 3), stbi_image_free);
    if (bytes.ran_out) import.fail("the file is truncated");
    if (!values) import.fail("damaged or truncated Radiance file: {}", stbi_failure_reason());
    EnvironmentMap map;
    allocate(map, width, height, import);
    const float* next = values.get();
    for (Rgb& texel : map.texels) {
        texel = {next[0], next[1], next[2]};
        next += 3;
    }
    return map;
}

}  // namespace

Environment load_environment(const std::filesystem::path& path, std::vector<std::string>& warnings) {
    Import import(path, warnings);
    const std::string content = read_input(path);
    const bool is_exr = content.starts_with("\x76\x2F\x31\x01");
    if (!is_exr && !content.starts_with("#?"))
        import.fail("expected a Radiance .hdr or an OpenEXR .exr image");
    EnvironmentMap map = is_exr ? read_exr(import) : read_hdr(content, import);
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
