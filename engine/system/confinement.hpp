#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace equilux::os {

/// A function for a child process. It gets nothing but its input, since Windows cannot copy a process.
struct Task {
    std::string_view name;
    std::string (*run)(std::string_view input);
};

struct TaskLimits {
    std::uint64_t processor_seconds = 0;
    std::uint64_t bytes = 0;
};

struct TaskResult {
    enum class Ending : char { Returned, Threw, OutOfMemory, OutOfTime, Crashed };

    Ending ending = Ending::Crashed;
    std::string bytes;  ///< What it returned, or its exception's message.
};

/// Runs the task in a child process, and waits for it. Throws std::system_error if none can be started.
TaskResult run_confined(const Task& task, std::string_view input, TaskLimits limits);

/// For the start of main(). On Windows the child is this program started again, and here it does its task and
/// exits.
void serve_if_confined(std::span<const std::string> arguments, std::span<const Task> tasks);

}  // namespace equilux::os
