#include <doctest/doctest.h>

#include "engine/base/files.hpp"
#include "tests/devices/runs.hpp"

using namespace equilux::test;

namespace {

/// A grid of 18,432 triangles under a texture of 768 x 480 and the built-in sky.
struct LargeModel {
    TemporaryFolder folder;

    LargeModel() {
        constexpr int side = 97;
        std::string image = "P6 768 480 255\n", mesh = "mtllib grid.mtl\nusemtl painted\n";
        for (int byte = 0; byte < 3 * 768 * 480; ++byte) image += static_cast<char>(byte / 1777 * 37);
        for (int vertex = 0; vertex < side * side; ++vertex) {
            const int x = vertex % side, y = vertex / side;
            mesh += "v " + std::to_string(x) + ' ' + std::to_string(y) + ' ' +
                    std::to_string(vertex * 7 % 5) + "\nvt " + std::to_string(x / 96.0) + ' ' +
                    std::to_string(y / 96.0) + '\n';
            if (x == 0 || y == 0) continue;
            mesh += 'f';
            for (const int corner : {vertex - side, vertex - side + 1, vertex + 1, vertex})
                mesh += ' ' + std::to_string(corner) + '/' + std::to_string(corner);
            mesh += '\n';
        }
        equilux::write_file(folder / "grid.ppm", image);
        equilux::write_file(folder / "grid.mtl", "newmtl painted\nKd 1 1 1\nmap_Kd grid.ppm\n");
        equilux::write_file(folder / "grid.obj", mesh);
    }

    Run render(Arguments arguments, const Variables& variables = {}) const {
        arguments.insert(arguments.end(), {folder / "grid.obj", "--spp", "2", "--environment",
                                           source_folder() / "scenes/check/sky.hdr"});
        return run_render(arguments, variables);
    }

    Run on_gpu(const char* limit, const char* bytes, Arguments arguments = {}) const {
        Variables gpu = fake_gpus(1);
        gpu[limit] = bytes;
        arguments.insert(arguments.end(), {"--exact", "--devices", "gpu"});
        return render(arguments, gpu);
    }
};

}  // namespace

TEST_CASE_FIXTURE(LargeModel, "tables that outgrow a device's largest buffer give the same picture") {
    const Run run = on_gpu("FAKE_ALLOCATION", "400000");
    REQUIRE_MESSAGE(run.code == 0, run.err);
    CHECK(run.brightness > 0.01);
    CHECK(run.picture == render({"--exact", "--devices", "native"}).picture);
    CHECK(on_gpu("FAKE_ALLOCATION", "350000").says("cannot be held in its buffers"));
}

TEST_CASE_FIXTURE(LargeModel, "a device that is too small says what would not fit") {
    const Run run = on_gpu("FAKE_MEMORY", "2000000");
    CHECK(run.says("1.4 MiB of texels"));
    CHECK(run.says("--texture-limit"));
    CHECK(on_gpu("FAKE_MEMORY", "2000000", {"--texture-limit", "16"}).says("MiB of triangles"));
}

TEST_CASE_FIXTURE(LargeModel, "--texture-limit shrinks only what is larger, and keeps the brightness") {
    const Run whole = render({"--devices", "native"}),
              tiny = render({"--devices", "native", "--texture-limit", "2"});
    CHECK(render({"--devices", "native", "--texture-limit", "768"}).picture == whole.picture);
    CHECK(tiny.picture != whole.picture);
    CHECK(tiny.brightness == doctest::Approx(whole.brightness).epsilon(0.01).scale(0));
    CHECK(render({"--texture-limit", "0"}).code == 2);
}
