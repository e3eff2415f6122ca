// Saves the input under the name in FUZZ_FILE, and reads it as a texture. With the ending of a
// panorama, it is read as one too.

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
    Import import(path, warnings);
    SharedList<TextureImage> images;
    require(ImageSet(import).add({path, std::nullopt, bytes}, images) >= 0 || !warnings.empty(),
            "the image is read, or is warned of");
    for (const TextureImage& image : images) {
        const TexelGrid grid = image.grids()[0];
        require(image.texels.size() == grid.size() * words_per_texel(grid.format), "the image is whole");
        for (std::size_t i = 0; grid.format == TexelFormat::Floats && i < grid.size(); ++i) {
            for (const float value : grid.at(i)) require(std::isfinite(value), "the image is finite");
        }
    }
    if (ending_of(path) != ".hdr" && ending_of(path) != ".exr") return;
    write_file(path, bytes);
    const auto map = load_environment(path, warnings).map;
    require(std::ssize(map->texels) == std::int64_t{map->width} * map->height, "the map is whole");
    for (const Rgb texel : map->texels) require(std::isfinite(texel.r + texel.g + texel.b), "it is finite");
} catch (const InputError&) {
    return;
}

}  // namespace

}  // namespace equilux::test

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    equilux::test::load({reinterpret_cast<const char*>(data), size});
    return 0;
}
