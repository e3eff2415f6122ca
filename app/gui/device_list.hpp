#pragma once

#include <array>

#include "app/gui/settings.hpp"
#include "engine/live/display_thread.hpp"
#include "engine/live/recent_work.hpp"
#include "engine/session/session.hpp"

namespace equilux::gui {

/// The devices at work: what the user has asked of them, and what they have lately done.
class DeviceList {
public:
    struct Member {
        DeviceSettings asked;
        int compute_units = 0;
        double asked_share = 0;  ///< By speed, it is averaged as `done` is.
        WorkDone done;
        std::array<float, 100> history{};  ///< Samples per second, the newest last.
        std::string entry_error;           ///< Of the work-group field.
    };

    /// Remembered choices apply where the options make none. Throws if the options do not fit the devices.
    DeviceList(std::vector<Device> found, const RenderSettings& options, const Settings& remembered,
               std::function<void()> on_frame);

    /// Reads the status and the timeline again.
    void update();

    void set_enabled(WorkerId worker, bool enabled);
    void set_work_group(WorkerId worker, int size);
    bool manual() const { return manual_; }
    /// The manual ratio starts from the present one.
    void set_manual(bool manual);
    /// Its fraction of the manual ratio, among the devices that are on.
    double share(WorkerId worker) const;
    /// The others keep their proportions.
    void set_share(WorkerId worker, double fraction);
    void share_equally();

    double samples_per_second() const;
    /// Whether any remembered choice applied.
    bool recalled() const { return recalled_; }
    /// Stores the choices, unless they are still those that the program started with.
    void remember(Settings& settings) const;
    /// Sets the options that would use the devices in this way.
    void describe(RenderSettings& options) const;

    const std::vector<Device> devices;  ///< The excluded ones too; the rest are the members.
    DisplayThread display;
    Session session;
    InteractiveRender& live;
    std::vector<Member> members;
    WorkerId selected = 0;
    RenderStatus status;
    std::vector<Activity> timeline;
    double timeline_end = 0;

private:
    void recall(const RenderSettings& options, const Settings& remembered);
    void apply_weights();

    bool manual_ = false;
    bool weights_follow_speed_ = false;  // as when --share names only some devices
    bool changed_ = false;
    bool recalled_ = false;
    double updated_ = 0;
    double history_time_ = 0;
};

}  // namespace equilux::gui
