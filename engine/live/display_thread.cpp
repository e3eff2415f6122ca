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

void fill_tile(Image& image, TileRect rect, const Image& small) {
    for (std::ptrdiff_t y = rect.y; y < rect.y + rect.height; ++y) {
        const std::ptrdiff_t row = y * small.height / image.height * small.width;
        for (std::ptrdiff_t x = rect.x; x < rect.x + rect.width; ++x) {
            std::copy_n(&small.values[(row + x * small.width / image.width) * image.channels], image.channels,
                        &image.values[(y * image.width + x) * image.channels]);
        }
    }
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
    Seconds age() const { return Clock::now() - born_; }

private:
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
    const Source source = source_ = {version, std::move(preview), nullptr, source_.display, source_.denoise};
    lock.unlock();
    // On the caller's thread, because the other may be deep in a large frame that is now worthless.
    publish(read_film(source), source.display);
}

void DisplayThread::follow(std::shared_ptr<const Film> film) {
    const std::scoped_lock lock(mutex_);
    source_.film = std::move(film);
    has_news_ = true;
    changed_.notify_all();
}

void DisplayThread::set_display(const Display& display, bool denoise) {
    const std::scoped_lock lock(mutex_);
    source_.display = display;
    source_.denoise = denoise;
    has_news_ = true;
    changed_.notify_all();
}

std::shared_ptr<const Frame> DisplayThread::frame() const {
    const std::scoped_lock lock(mutex_);
    return frame_;
}

void DisplayThread::run() {
    constexpr Seconds look_interval{0.05}, patchwork_age{0.7};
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

        if (source.version != before.version || source.denoise != before.denoise) {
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
        if (source.denoise && !denoising.valid() && filtered.due(samples, growing) &&
            source.film->spp() > 0) {
            filtered.begin(samples);
            denoising = in_background([source] { return denoised(read_film(source)); });
        }
        // A patchwork of tiles and preview looks worse than either, so it is shown only on a slow render.
        const bool due =
            plain.due(samples, growing) && (source.film->spp() > 0 || plain.age() > patchwork_age);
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
    const Film& film = source.film ? *source.film : *source.preview;
    // The states come first: a tile that they show as begun is sure to be in the snapshot.
    const std::vector<Film::TileState> tiles = film.tile_states();
    LinearFrame linear{{source.version, film.grid(), {}, source.film ? spp_limit : 0}, film.snapshot()};
    std::optional<Image> preview;
    linear.frame.tile_owners.resize(tiles.size());
    for (std::uint32_t tile = 0; tile < tiles.size(); ++tile) {
        linear.frame.spp = std::min(linear.frame.spp, tiles[tile].samples.count());
        if (tiles[tile].samples.count() > 0) {
            linear.frame.tile_owners[tile] = tiles[tile].last_worker;
        } else {
            if (!preview) preview = source.preview->snapshot();
            fill_tile(linear.image, film.grid().rect(tile), *preview);
        }
    }
    return linear;
}

DisplayThread::LinearFrame DisplayThread::denoised(LinearFrame linear) {
    try {
        denoise(linear.image, DenoiseQuality::Fast);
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
