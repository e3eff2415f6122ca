#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "engine/backends/opencl/program.hpp"
#include "engine/device/disk_cache.hpp"

// Kernels are compiled by a process of its own, which puts them in the cache. A driver's compiler cannot be
// interrupted, and a program cannot safely end while one of its threads is inside it. This way a render that
// is over need not wait, and the next one still finds the program.

namespace equilux {

/// For the start of main(). If this process was started to compile, it does that and exits. Otherwise this
/// program is the one that will be started.
void serve_if_compiler(std::span<const std::string> arguments);

/// For a library, in place of that: a program that calls it. Without either, no process is started.
void set_compiler_program(std::filesystem::path program);

/// Waits until `entry` holds the recipe's binary, and returns that; or nothing, if it cannot be had in this
/// way. It calls `on_waiting` often. If that throws, the compile goes on.
std::optional<std::string> compile_in_another_process(const Device& device, const ProgramRecipe& recipe,
                                                      const CacheEntry& entry,
                                                      const std::function<void()>& on_waiting);

}  // namespace equilux
