#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>

#include "engine/device/device_worker.hpp"
#include "engine/io/load.hpp"
#include "engine/live/display_thread.hpp"
#include "engine/session/session.hpp"

namespace equilux::test {
namespace {

/// The built-in device, with a compiler that takes as long as the test likes.
class SlowCompiler final : public Worker {
public:
    explicit SlowCompiler(std::shared_ptr<std::atomic<bool>> compiling) : compiling_(std::move(compiling)) {}

    WorkerInfo info() const override { return worker_->info(); }
    WorkerSetup prepare(const Job& job, const WorkerSettings& settings) override {
        compiling_->wait(true);
        return worker_->prepare(job, settings);
    }
    void submit(const Lease& lease) override { worker_->submit(lease); }
    LeaseResult collect() override { return worker_->collect(); }

private:
    std::shared_ptr<std::atomic<bool>> compiling_;
    std::unique_ptr<Worker> worker_ = std::move(make_workers({native_cpu()}).front());
};

bool comes_true(const std::function<bool()>& condition) {
    for (int waits = 0; waits < 6000 && !condition(); ++waits)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return condition();
}

TEST_CASE("the built-in device gives a picture of each change while the others compile, at first and later") {
    const auto compiling = std::make_shared<std::atomic<bool>>();
    std::vector<std::unique_ptr<Worker>> workers;
    workers.push_back(std::make_unique<SlowCompiler>(compiling));
    DisplayThread display([] {});
    Session session([&](auto&...) { return std::move(workers); });
    InteractiveRender& live = session.interact({}, display);
    live.set_target(1);
    Scene lit = builtin_scene();
    lit.environment = builtin_sky();
    for (int round = 0; round < 2; ++round) {
        *compiling = true;
        // The second time, the first and last of these need the kernels that the device has just run.
        for (const Scene& scene : {builtin_scene(), lit, builtin_scene()}) {
            const std::uint64_t version = live.show(scene, Change::Contents, {.size{64, 48}});
            CHECK(comes_true([&] { return display.frame() && display.frame()->version == version; }));
            const std::shared_ptr<const Frame> frame = display.frame();
            CHECK((frame && std::ranges::count(frame->bytes, 0) < std::ssize(frame->bytes) / 2));
            CHECK(live.film() == nullptr);
        }
        *compiling = false;
        compiling->notify_all();
        CHECK(comes_true([&] { return live.status().state == RenderState::Complete; }));
    }
}

}  // namespace
}  // namespace equilux::test
