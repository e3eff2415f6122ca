// Resumes from the input, with its checksums mended, as the render in tests/checkpoint/version1 would.

#include <sstream>

#include "engine/base/error.hpp"
#include "engine/checkpoint/checkpoint.hpp"
#include "engine/io/load.hpp"
#include "engine/schedule/ledger.hpp"
#include "tests/checkpoint/resealed.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace equilux::test {

namespace {

void resume(const std::string& bytes) {
    static const PictureIdentity identity = identify_picture(load_scene("scene.scn").scene, 7);
    Film film({40, 8}, 3, -20);
    try {
        std::istringstream file(bytes);
        read_checkpoint(file, identity, film);
    } catch (const InputError&) {
        return;
    }
    std::vector<RangeSet> held;
    for (const Film::TileState& tile : film.tile_states()) held.push_back(tile.samples);
    Ledger ledger(film.grid(), spp_limit, held);
    for (const Span& span : ledger.claim({.samples = 1e6, .span_limit = 8, .round_depth = 1024})) {
        require(span.samples.end <= spp_limit && ledger.commit(span), "only missing samples are rendered");
    }
    for (const float value : film.snapshot().values) require(value >= 0, "no pixel is negative or NaN");
}

}  // namespace

}  // namespace equilux::test

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    equilux::test::resume(equilux::test::resealed({data, data + size}));
    return 0;
}
