#include "engine/live/display_thread.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/base/background.hpp"
#include "engine/film/denoise.hpp"

namespace equilux {

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

std::uint64_t tile_samples(const Film& film) {
    std::uint64_t total = 0;
    for (const Film::TileState& tile : film.tile_states()) total += tile.samples.count();
    return total;
}

/// Says when a costly look at a growing film is due.
class Pace {
public:
    explicit Pace(double rest_per_cost) : rest_per_cost_(rest_per_cost) {}

    /// A film that has stopped growing is due at once, since nothing else needs the time.
    bool due(std::uint64_t samples, bool growing) const {
        return samples != samples_ && (!growing || Clock::now() >= rest_until_);
    }
    void begin(std::uint64_t samples) {
        samples_ = samples;
        began_ = Clock::now();
    }
    /// The older a picture is, the less a moment's samples change it. A young one cannot afford a long rest.
    void end() {
        const auto now = Clock::now();
        const Seconds cost = now - began_;
        rest_until_ =
            now + std::max(std::min(age() / 8, Seconds(0.5)), std::min(cost * rest_per_cost_, age() / 2));
    }

private:
    Seconds age() const { return Clock::now() - born_; }

    double rest_per_cost_;
    std::uint64_t samples_ = 0;
    Clock::time_point born_ = Clock::now(), began_ = born_;
    std::chrono::time_point<Clock, Seconds> rest_until_;
};

}  // namespace

DisplayThread::DisplayThread(std::function<void()> on_frame)
    : on_frame_(std::move(on_frame)), thread_([this] { run(); }) {}

DisplayThread::~DisplayThread() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void DisplayThread::show_preview(std::uint64_t version, std::shared_ptr<const Film> preview) {
    std::unique_lock lock(mutex_);
    const Source source = source_ = {version,         std::move(preview), nullptr,
                                     source_.display, source_.denoise,    source_.may_use_gpu};
    lock.unlock();
    // On the caller's thread, because the other may be deep in a large frame that is now worthless.
    publish(read_film(source), source.display);
}

void DisplayThread::follow(const std::shared_ptr<const Film>& film) {
    const std::scoped_lock lock(mutex_);
    source_.film = film;
    has_news_ = true;
    changed_.notify_all();
}

void DisplayThread::set_display(const Display& display, bool denoise, bool may_use_gpu) {
    const std::scoped_lock lock(mutex_);
    source_.display = display;
    source_.denoise = denoise;
    source_.may_use_gpu = may_use_gpu;
    has_news_ = true;
    changed_.notify_all();
}

std::shared_ptr<const Frame> DisplayThread::frame() const {
    const std::scoped_lock lock(mutex_);
    return frame_;
}

void DisplayThread::run() {
    constexpr Seconds look_interval{0.05};
    constexpr std::uint32_t even_spp = 8;
    const auto fresh_paces = [] { return std::pair{Pace(8), Pace(3)}; };
    auto [plain, filtered] = fresh_paces();
    Source source;
    std::optional<LinearFrame> latest;  // kept so that a change of exposure need not denoise again
    std::future<LinearFrame> denoising;
    std::uint64_t samples = 0;
    for (;;) {
        std::unique_lock lock(mutex_);
        const bool news = changed_.wait_for(lock, look_interval, [&] { return stopping_ || has_news_; });
        if (stopping_) return;
        has_news_ = false;
        const Source before = std::exchange(source, source_);
        lock.unlock();
        if (!source.preview) continue;

        if (source.preview != before.preview || source.denoise != before.denoise) {
            std::tie(plain, filtered) = fresh_paces();
            latest.reset();
        }
        const std::uint64_t samples_before =
            std::exchange(samples, source.film ? tile_samples(*source.film) : 0);
        const bool growing = news || samples != samples_before;
        bool outdated = source.display != before.display || source.denoise != before.denoise;
        if (is_ready(denoising)) {
            LinearFrame result = denoising.get();
            if (source.denoise && result.frame.version == source.version) {
                filtered.end();
                latest = std::move(result);
                outdated = true;
            }
        }
        const bool begun = source.film && source.film->spp() > 0;
        if (source.denoise && begun && !denoising.valid() && filtered.due(samples, growing)) {
            filtered.begin(samples);
            denoising = in_background([source] { return denoised(read_film(source), source.may_use_gpu); });
        }
        // While one more sample still shows, a pass that is partly done would look like a patchwork.
        const bool mid_pass = begun && growing && latest && latest->frame.spp < even_spp &&
                              latest->frame.spp == source.film->spp();
        const bool due = begun && !mid_pass && plain.due(samples, growing);
        if (!(latest && latest->frame.denoised) && (due || (outdated && !latest))) {
            plain.begin(samples);
            latest = read_film(source);
            publish(*latest, source.display);
            plain.end();
        } else if (outdated) {
            publish(*latest, source.display);
        }
    }
}

DisplayThread::LinearFrame DisplayThread::read_film(const Source& source) {
    // A patchwork of tiles and preview looks worse than either.
    const std::uint32_t spp = source.film ? source.film->spp() : 0;
    const Film& film = spp > 0 ? *source.film : *source.preview;
    LinearFrame linear{{source.version, film.grid(), {}, spp}, film.snapshot()};
    for (const Film::TileState& tile : film.tile_states())
        linear.frame.tile_owners.push_back(tile.last_worker);
    return linear;
}

DisplayThread::LinearFrame DisplayThread::denoised(LinearFrame linear, bool may_use_gpu) {
    try {
        denoise(linear.image, DenoiseQuality::Fast, may_use_gpu);
        linear.frame.denoised = true;
    } catch (const std::exception& error) {
        linear.frame.denoiser_error = error.what();
    }
    return linear;
}

void DisplayThread::publish(const LinearFrame& linear, const Display& display) {
    const auto frame = std::make_shared<Frame>(linear.frame);
    frame->transparent = linear.image.is_transparent();
    frame->bytes = (frame->transparent ? to_display_with_alpha : to_display)(linear.image, display);
    {
        const std::scoped_lock lock(mutex_);
        if (frame->version != source_.version) return;
        frame_ = frame;
    }
    on_frame_();
}

}  // namespace equilux
