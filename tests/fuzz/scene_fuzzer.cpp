// Saves the input under the name in FUZZ_FILE, whose ending chooses the reader, then loads and packs it.

#include <cmath>
#include <cstdlib>
#include <sstream>

#include "engine/base/error.hpp"
#include "engine/base/files.hpp"
#include "engine/base/text.hpp"
#include "engine/io/scn/scn_reader.hpp"
#include "engine/io/scn/scn_writer.hpp"
#include "engine/pack/rows.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace equilux::test {

namespace {

bool is_finite(kernel::float4 row) {
    return std::isfinite(row.x) && std::isfinite(row.y) && std::isfinite(row.z);
}

void check_packing(const Scene& scene) {
    const PackedScene packed = pack_scene(scene);
    const kernel::KernelData data = packed.kernel_data_for(4, 3);
    for (const kernel::float4 row : {data.eye, data.corner, data.across, data.up, data.forward,
                                     kernel::float4{data.lens_radius, data.inverse_focus_distance}})
        require(is_finite(row), "the camera is finite");
    const Tables& tables = *packed.tables;
    for (const auto* table : {&tables.spheres, &tables.sphere_materials, &tables.vertices, &tables.lamps}) {
        for (const kernel::float4 row : *table) require(is_finite(row), "the tables are finite");
    }
    require(std::abs(packed.exponent) < 1000, "a checkpoint can hold the film's unit");
    require(std::isfinite(data.caustic_share), "the caustic_targets' share is finite");
}

void check_saving(const Scene& scene, const std::filesystem::path& path) {
    const std::string saved = to_scn(scene);
    std::istringstream text(saved);
    require(to_scn(read_scn(text, path).scene) == saved, "a saved scene reads back the same");
}

void load(std::string_view bytes) {
    static const char* const path = std::getenv("FUZZ_FILE");
    require(path != nullptr, "FUZZ_FILE is set");
    write_file(path, bytes);
    const bool is_library = ending_of(path) == ".mtl";
    if (is_library)
        write_file("user.obj", std::string("mtllib ") + path +
                                   "\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 3 2 1");
    Scene scene;
    try {
        scene = load_scene(is_library ? "user.obj" : path).scene;
        // Packing the built-in sky would take most of each run.
        if (scene.environment == builtin_sky()) scene.environment.map.reset();
        check_packing(scene);
    } catch (const InputError&) {
        return;
    }
    check_saving(scene, path);
}

}  // namespace

}  // namespace equilux::test

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    equilux::test::load({reinterpret_cast<const char*>(data), size});
    return 0;
}
