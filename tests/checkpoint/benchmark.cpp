// What a save costs at 4K, while this machine's devices render the built-in scene. It asserts nothing, and
// writes its files to the current folder, which should be on the disk in question.

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <functional>
#include <thread>

#include <fmt/core.h>

#include "engine/backends/devices.hpp"
#include "engine/checkpoint/checkpoint.hpp"
#include "engine/device/device_worker.hpp"
#include "engine/film/image_file.hpp"
#include "engine/io/load.hpp"
#include "engine/render/render.hpp"

namespace {

double thread_seconds() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// The median of five, in seconds of one core.
double cost_of(const std::function<void()>& step) {
    std::array<double, 5> costs{};
    for (double& cost : costs) {
        const double start = thread_seconds();
        step();
        cost = thread_seconds() - start;
    }
    std::ranges::sort(costs);
    return costs[2];
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
    using namespace equilux;
    namespace fs = std::filesystem;
    const Scene scene = builtin_scene();
    Render render(make_workers(find_devices()));
    render.start({pack_scene(scene), {3840, 2160}});
    while (render.status().spp < 16) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const Film& film = *render.film();

    const double percent = 100.0 / 60 / std::thread::hardware_concurrency();
    const auto print = [&](const fs::path& file, double seconds, double all) {
        fmt::print("{:<16}{:5} MB  {:.2f} s of one core; the whole save {:.2f}% of this CPU, once a minute\n",
                   file.string(), fs::file_size(file) / 1'000'000, seconds, all * percent);
        fs::remove(file);
    };
    const double save = cost_of([&] { save_checkpoint("benchmark.ckpt", identify_picture(scene, 0), film); });
    print("benchmark.ckpt", save, save);
    for (const fs::path picture : {"benchmark.png", "benchmark.exr", "benchmark.pfm"}) {
        const double refresh = cost_of([&] { write_image(picture, film.snapshot(), {}, /*draft=*/true); });
        print(picture, refresh, save + refresh);
    }
    const RenderStatus status = render.status();
    for (const WorkerStatus& worker : status.workers)
        fmt::print("{} was busy {:.1f}% of the time\n", worker.info.id,
                   100 * worker.busy_seconds / status.seconds);
}
