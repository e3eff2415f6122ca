#include <doctest/doctest.h>

#include <algorithm>
#include <future>

#include "engine/io/load.hpp"
#include "engine/live/live_render.hpp"
#include "engine/opencl/runtime/opencl_worker.hpp"

namespace equilux::test {
namespace {

class StillCompiling final : public Worker {
public:
    explicit StillCompiling(std::shared_future<void> released) : released_(std::move(released)) {}

    WorkerInfo info() const override { return {"gpu0", "Slow compiler", DeviceType::Gpu, 1}; }
    WorkerSetup prepare(const Job& /*job*/, const WorkerSettings& /*settings*/) override {
        released_.wait();
        throw std::runtime_error("the test is over");
    }
    void submit(const Lease& /*lease*/) override {}
    LeaseResult collect() override { return {}; }

private:
    std::shared_future<void> released_;
};

TEST_CASE("the built-in device gives a picture of each change while the others compile") {
    std::promise<void> release;
    std::vector<std::unique_ptr<Worker>> workers;
    workers.push_back(std::make_unique<StillCompiling>(release.get_future().share()));
    LiveRender live(std::move(workers), [] {}, make_workers({native_cpu()}));
    for (int change = 0; change < 2; ++change) {
        const std::uint64_t version = live.show(builtin_scene(), Change::View, {});
        const auto shown = [&] { return live.frame() && live.frame()->version == version; };
        for (int waits = 0; waits < 6000 && !shown(); ++waits)
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        REQUIRE(shown());
        const std::shared_ptr<const Frame> frame = live.frame();
        CHECK(std::ranges::count(frame->bytes, 0) < std::ssize(frame->bytes) / 2);
        CHECK(live.film() == nullptr);
    }
    release.set_value();
}

}  // namespace
}  // namespace equilux::test
