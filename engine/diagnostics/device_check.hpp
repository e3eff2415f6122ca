#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "engine/device/device.hpp"
#include "engine/scene/scene.hpp"
#include "engine/session/session.hpp"

namespace equilux {

/// A small picture with every pass, and enough samples for the later ones to use what was learned.
Picture render_check(Device device, const Scene& scene, bool exact,
                     KernelChoice kernels = KernelChoice::Specialised);
Job checked_job(const Scene& scene);

/// Renders the check scenes on each device that is not excluded, in fast and in exact arithmetic, and
/// compares the pictures with the host's. Gives the report a line at a time, and returns whether everything
/// passed.
bool check_devices(const std::vector<Device>& devices, const std::function<void(const std::string&)>& print);

/// Small scenes that between them use every feature of the kernels, by name. They are those of
/// scenes/check, compiled into the program.
std::map<std::string, Scene> check_scenes();

}  // namespace equilux
