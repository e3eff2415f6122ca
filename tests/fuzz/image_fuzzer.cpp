// Saves the input under the name in FUZZ_FILE, and reads it as a panorama or as a texture, by that ending.

#include <cmath>
#include <cstdlib>

#include "engine/base/files.hpp"
#include "engine/base/text.hpp"
#include "engine/io/images/image_set.hpp"
#include "engine/io/panorama/panorama.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace equilux::test {

namespace {

void load(std::string_view bytes) try {
    static const char* const path = std::getenv("FUZZ_FILE");
    require(path != nullptr, "FUZZ_FILE is set");
    std::vector<std::string> warnings;
    if (ending_of(path) == ".hdr" || ending_of(path) == ".exr") {
        write_file(path, bytes);
        const auto map = load_environment(path, warnings).map;
        require(std::ssize(map->texels) == std::int64_t{map->width} * map->height, "the map is whole");
        for (const Rgb texel : map->texels)
            require(std::isfinite(texel.r + texel.g + texel.b), "it is finite");
        return;
    }
    Import import(path, warnings);
    SharedList<TextureImage> images;
    const bool decoded = ImageSet(import).add({path, std::nullopt, bytes}, images) >= 0;
    require(decoded ? std::ssize(images[0].texels) == std::int64_t{images[0].width} * images[0].height
                    : !warnings.empty(),
            "the image is whole, or is warned of");
} catch (const InputError&) {
    return;
}

}  // namespace

}  // namespace equilux::test

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    equilux::test::load({reinterpret_cast<const char*>(data), size});
    return 0;
}
