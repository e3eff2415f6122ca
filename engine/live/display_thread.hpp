#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "engine/film/display.hpp"
#include "engine/session/interactive_render.hpp"

namespace equilux {

/// A picture for the screen. All of it shows one version of the scene, at one resolution.
struct Frame {
    std::uint64_t version = 0;
    TileGrid size;
    std::vector<WorkerId> tile_owners;  ///< Who last added to each tile.
    std::uint32_t spp = 0;              ///< 0 for a preview.
    bool denoised = false;
    std::string denoiser_error;
    bool transparent = false;
    std::vector<std::uint8_t> bytes;  ///< From the top down: RGBA if it is transparent, and otherwise RGB.
};

/// Turns a growing film into frames, on a thread of its own, and so seldom that a CPU's render hardly slows.
class DisplayThread final : public PictureSink {
public:
    /// `on_frame` is called, from any thread, whenever there is a new frame.
    explicit DisplayThread(std::function<void()> on_frame);
    ~DisplayThread() override;

    void show_preview(std::uint64_t version, std::shared_ptr<const Film> preview) override;
    /// The film is shown as soon as all of its tiles have a sample.
    void follow(const std::shared_ptr<const Film>& film) override;
    /// Previews are never denoised.
    void set_display(const Display& display, bool denoise, bool may_use_gpu = false);

    /// Null before the first preview.
    std::shared_ptr<const Frame> frame() const;

private:
    struct Source {
        std::uint64_t version = 0;
        std::shared_ptr<const Film> preview, film;
        Display display;
        bool denoise = false, may_use_gpu = false;
    };
    /// A frame that lacks only its bytes.
    struct LinearFrame {
        Frame frame;
        Image image;
    };

    static LinearFrame read_film(const Source& source);
    static LinearFrame denoised(LinearFrame linear, bool may_use_gpu);
    void run();
    void publish(const LinearFrame& linear, const Display& display);

    std::function<void()> on_frame_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    Source source_;
    std::shared_ptr<const Frame> frame_;
    bool has_news_ = false;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace equilux
