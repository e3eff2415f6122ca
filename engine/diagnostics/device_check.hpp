#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/device/device.hpp"
#include "engine/session/session.hpp"

namespace equilux {

/// A small picture with every pass, and enough samples for the later ones to use what was learned.
Picture render_check(const Device& device, const Scene& scene, bool exact);
Features checked_features(const Scene& scene);

/// Renders the check scenes on each device that is not excluded, in fast and in exact arithmetic, and
/// compares the pictures with the host's. Gives the report a line at a time, and returns whether everything
/// passed.
bool check_devices(const std::vector<Device>& devices, const std::function<void(const std::string&)>& print);

}  // namespace equilux
