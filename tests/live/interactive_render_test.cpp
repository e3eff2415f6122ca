#include "engine/session/interactive_render.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>

#include <doctest/doctest.h>

#include "engine/film/denoise.hpp"
#include "engine/live/display_thread.hpp"
#include "engine/live/recent_work.hpp"
#include "engine/session/session.hpp"

namespace equilux::test {
namespace {

using namespace std::chrono_literals;
using Switch = std::shared_ptr<std::atomic<bool>>;

/// Paints every pixel with a grey that says which depth its scene had.
class Painter final : public Worker {
public:
    Painter(double rate, Switch stuck) : rate_(rate), stuck_(std::move(stuck)) {}

    static float grey(int depth) { return static_cast<float>(depth) / 16; }

    WorkerInfo info() const override { return {"painter", "Painter", DeviceType::Cpu, 1}; }
    WorkerSetup prepare(const Job& job, const WorkerSettings& /*settings*/) override {
        sample_ = std::ldexp(grey(static_cast<int>(job.scene.data.segment_limit) - 1), kernel::FRACTION_BITS);
        return {{rate_, 0, 16}, 1, 1, 1};
    }
    void submit(const Lease& lease) override { leases_.push_back(lease); }
    LeaseResult collect() override {
        while (*stuck_) std::this_thread::sleep_for(1ms);
        std::this_thread::sleep_for(1s * leases_.front().samples / rate_);
        sums_.clear();
        for (const Span& span : leases_.front().spans)
            sums_.insert(sums_.end(), 3 * tile_pixels, sample_ * span.samples.count());
        leases_.pop_front();
        return {sums_};
    }

private:
    double rate_;
    Switch stuck_;
    std::uint64_t sample_ = 0;
    std::deque<Lease> leases_;
    std::vector<std::uint64_t> sums_;
};

void until(const std::function<bool()>& condition) {
    const auto limit = std::chrono::steady_clock::now() + 60s;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > limit) FAIL("the expected state never came");
        std::this_thread::sleep_for(1ms);
    }
}

/// A fast and a slow device. Version N of the scene has depth N, and every frame is checked against that.
struct Easel {
    std::vector<std::unique_ptr<Worker>> workers() const {
        std::vector<std::unique_ptr<Worker>> both;
        both.push_back(std::make_unique<Painter>(rate, std::make_shared<std::atomic<bool>>()));
        both.push_back(std::make_unique<Painter>(rate / 10, slow_is_stuck));
        return both;
    }
    void inspect() {
        const std::shared_ptr<const Frame> frame = display.frame();
        const float grey = Painter::grey(static_cast<int>(frame->version));
        const std::uint8_t expected = to_display({1, 1, 3, {grey, grey, grey}}, {exposure})[0];
        if (!frame->denoised && frame->bytes != std::vector(frame->bytes.size(), expected)) ++faulty_frames;
        if (frame->size.pixels() < size.pixels()) ++previews;
        // Only a tiny picture is previewed at its full size. For any other that is a patchwork.
        if (frame->size == size && frame->spp == 0 && size.pixels() > tile_pixels) ++faulty_frames;
    }
    void change() {
        scene.max_depth = ++version;
        CHECK(live.show(scene, Change::View, {.size = size}) == version);
    }
    void until_shown(std::uint32_t spp) {
        until([&] {
            const std::shared_ptr<const Frame> frame = display.frame();
            return frame && std::cmp_equal(frame->version, version) && frame->spp >= spp;
        });
    }
    ~Easel() {
        *slow_is_stuck = false;
        CHECK(faulty_frames.load() == 0);
    }

    double rate = 4e6;
    Switch slow_is_stuck = std::make_shared<std::atomic<bool>>();
    std::atomic<int> faulty_frames = 0, previews = 0;
    std::atomic<double> exposure = 0;
    TileGrid size{640, 400};
    Scene scene;
    int version = 0;
    DisplayThread display{[this] { inspect(); }};
    Session session{[this](auto&...) { return workers(); }};
    InteractiveRender& live = session.interact({}, display, [](auto&...) { return decltype(workers()){}; });
};

TEST_CASE("each change is previewed coarsely, and no frame has a tile that is stale or empty") {
    Easel easel;
    for (int change = 0; change < 4; ++change) {
        easel.change();
        easel.until_shown(change % 2);
    }
    CHECK(easel.previews.load() >= 4);
    CHECK(easel.display.frame()->size == easel.size);
}

TEST_CASE("a slow picture gets finer previews, and is shown only when it is whole") {
    Easel easel{.rate = 2e5};
    easel.change();
    easel.until_shown(1);
    CHECK(easel.previews.load() >= 3);
}

TEST_CASE("a device that is stuck in an old picture does not hold up the new one") {
    Easel easel;
    easel.change();
    until([&] { return easel.live.status().workers[1].samples > 0; });
    *easel.slow_is_stuck = true;
    easel.change();
    easel.until_shown(1);
    *easel.slow_is_stuck = false;
    easel.until_shown(3);
}

TEST_CASE("of many quick changes the last is rendered, to the target and then to a higher one") {
    Easel easel;
    easel.live.set_target(2);
    while (easel.version < 12) easel.change();
    easel.until_shown(2);
    until([&] { return easel.live.status().state == RenderState::Complete; });
    const std::shared_ptr<const Film> film = easel.live.film();
    CHECK(film->spp() == 2);

    easel.live.set_target(3);
    easel.until_shown(3);
    until([&] { return easel.live.status().state == RenderState::Complete; });
    CHECK(easel.live.film() == film);
}

TEST_CASE("a paused view still previews changes and follows the exposure, but takes no samples") {
    Easel easel;
    easel.live.set_paused(true);
    easel.change();
    until([&] { return easel.live.film() != nullptr; });
    const std::shared_ptr<const Frame> preview = easel.display.frame();
    CHECK(preview->version == 1);

    easel.exposure = 2;
    easel.display.set_display({2}, false);
    until([&] { return easel.display.frame() != preview; });
    CHECK(easel.display.frame()->bytes[0] > preview->bytes[0]);
    CHECK(easel.live.status().state == RenderState::Paused);
    CHECK(easel.live.status().samples == 0);
}

TEST_CASE("the denoiser stays on across changes, and switching it off loses no samples" *
          doctest::skip(!missing_denoiser().empty())) {
    Easel easel;
    easel.size = {32, 32};
    easel.live.set_target(2);
    easel.display.set_display({}, true);
    for (int change = 0; change < 2; ++change) {
        easel.change();
        easel.until_shown(2);
        until([&] { return easel.display.frame()->denoised; });
    }
    const std::shared_ptr<const Film> film = easel.live.film();
    easel.display.set_display({}, false);
    until([&] { return !easel.display.frame()->denoised; });
    CHECK(easel.display.frame()->spp == 2);
    CHECK(easel.live.film() == film);
}

TEST_CASE("rounded shares add up") {
    CHECK(apportion(std::array{1.0, 1.0, 1.0}, 100) == std::vector{34, 33, 33});
    CHECK(apportion(std::array{0.126, 0.0, 0.127, 0.747}, 100) == std::vector{12, 0, 13, 75});
    CHECK(apportion(std::array{0.0, 0.0}, 100) == std::vector{0, 0});
}

TEST_CASE("recent work counts the leases within its stretch of time") {
    using enum Activity::Kind;
    const Activity timeline[] = {{Lease, 0, 0, 1, 900, 900},
                                 {Lease, 0, 1, 3, 600, 600},
                                 {Merge, 0, 3, 4, 600, 600},
                                 {Lease, 1, 2, 3, 100, 100},
                                 {Lease, 1, 3, 4, 100, 0}};
    const std::vector<WorkDone> work = work_between(timeline, 3, 2, 4);
    CHECK(work[0].samples_per_second == 150);
    CHECK(work[0].share == 0.75);
    CHECK(work[0].busy == 0.5);
    CHECK(work[1].samples_per_second == 50);
    CHECK(work[1].busy == 1);
    CHECK(work[2].share == 0);
}

}  // namespace
}  // namespace equilux::test
