// bench_handles: how the cost of one edit by name, and of loading edits, grows with the number of objects.

#include <unistd.h>

#include <chrono>
#include <fstream>

#include <fmt/core.h>

#include "library/equilux.hpp"

namespace {

namespace fs = std::filesystem;

constexpr const char* one_triangle = R"("asset":{"version":"2.0"},
"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],
"bufferViews":[{"buffer":0,"byteLength":36}],
"buffers":[{"byteLength":36,
"uri":"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})";

double seconds_for(const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string name_of(int object) {
    return fmt::format("part{}", object);
}

/// Each call moves another object, so that none is in the processor's cache.
double microseconds_to_move(equilux::Scene& scene, int count) {
    constexpr int calls = 1000;
    const equilux::Matrix matrix = scene.transform(name_of(0));
    const auto move = [&] {
        for (int call = 0; call < calls; ++call) scene.set_transform(name_of(call * (count / calls)), matrix);
    };
    return 1e6 * seconds_for(move) / calls;
}

void measure(int count, const fs::path& folder) {
    equilux::Scene added;
    const equilux::Geometry triangle{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}};
    std::string nodes, roots, lines = "camera 0 0 5 0 0 0\nmesh parts.gltf\n";
    for (int i = 0; i < count; ++i) {
        added.add_object(name_of(i), triangle);
        nodes += fmt::format(R"({}{{"name":"{}","mesh":0,"translation":[{},0,0]}})", i > 0 ? "," : "",
                             name_of(i), i);
        roots += fmt::format("{}{}", i > 0 ? "," : "", i);
        lines += fmt::format("object {} translate 0 1 0\n", name_of(i));
    }
    std::ofstream(folder / "parts.gltf")
        << R"({"nodes":[)" << nodes << R"(],"scenes":[{"nodes":[)" << roots << "]}]," << one_triangle;
    std::ofstream(folder / "parts.scn") << lines;
    equilux::Scene loaded;
    const double loading = seconds_for([&] { loaded = equilux::Scene::load(folder / "parts.scn"); });
    fmt::print(
        "{:>7} objects: set_transform {:.2f} us if added, {:.2f} us in a model; object lines {:.3f} s\n",
        count, microseconds_to_move(added, count), microseconds_to_move(loaded, count), loading);
}

}  // namespace

int main() try {
    const fs::path folder = fs::temp_directory_path() / fmt::format("equilux-handles-{}", getpid());
    fs::create_directory(folder);
    for (const int count : {1'000, 5'000, 50'000, 100'000}) measure(count, folder);
    fs::remove_all(folder);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
