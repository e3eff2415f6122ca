#include "engine/system/confined_answer.hpp"

#include <cstdlib>
#include <new>
#include <utility>

#include <fmt/core.h>

namespace equilux::os {

void answer_and_exit(const Task& task, std::string_view input, File pipe) noexcept {
    using enum TaskResult::Ending;
    TaskResult result;
    try {
        result = {Returned, task.run(input)};
    } catch (const std::bad_alloc&) {
        result.ending = OutOfMemory;
    } catch (const std::exception& error) {
        result = {Threw, error.what()};
    }
    const std::string trailer =
        fmt::format("{:016x}{}", result.bytes.size(), static_cast<char>(result.ending));
    std::_Exit(write_all(pipe, result.bytes) && write_all(pipe, trailer) ? 0 : 1);
}

TaskResult read_answer(std::string bytes, bool was_out_of_time) {
    using enum TaskResult::Ending;
    constexpr std::size_t trailer = 17;
    if (bytes.size() < trailer || bytes.compare(bytes.size() - trailer, trailer - 1,
                                                fmt::format("{:016x}", bytes.size() - trailer)) != 0)
        return {was_out_of_time ? OutOfTime : Crashed};
    const auto ending = static_cast<TaskResult::Ending>(bytes.back());
    bytes.resize(bytes.size() - trailer);
    return {ending, std::move(bytes)};
}

}  // namespace equilux::os
