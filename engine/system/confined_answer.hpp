#pragma once

#include "engine/system/confinement.hpp"
#include "engine/system/files.hpp"

// What a confined child sends its parent: the result's bytes, their count, and the ending.

namespace equilux::os {

/// In the child: runs the task, writes its answer and exits.
[[noreturn]] void answer_and_exit(const Task& task, std::string_view input, File pipe) noexcept;

/// In the parent, from all that the pipe gave.
TaskResult read_answer(std::string bytes, bool was_out_of_time);

}  // namespace equilux::os
