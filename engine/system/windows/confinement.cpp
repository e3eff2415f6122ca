#include "engine/system/confinement.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include "engine/system/confined_answer.hpp"
#include "engine/system/files.hpp"
#include "engine/system/windows/win32.hpp"

namespace equilux::os {

namespace {

constexpr std::string_view child_flag = "--confined-task";

void require_started(BOOL succeeded) {
    if (succeeded == FALSE) throw std::system_error(last_error(), "cannot start a decoder");
}

struct Pipe {
    Handle reader, writer;

    Pipe() {
        std::array<HANDLE, 2> ends{};
        require_started(::CreatePipe(&ends[0], &ends[1], nullptr, 1U << 16U));
        reader.reset(ends[0]);
        writer.reset(ends[1]);
    }
};

std::string read_to_end(HANDLE pipe) {
    std::string bytes;
    std::array<char, 65536> block{};
    for (DWORD count = 0; ::ReadFile(pipe, block.data(), block.size(), &count, nullptr) != FALSE;)
        bytes.append(block.data(), count);
    return bytes;
}

/// Closing it ends whatever is in it.
Handle make_job(TaskLimits limits) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION rules{};
    rules.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_PROCESS_TIME | JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    rules.BasicLimitInformation.PerProcessUserTimeLimit.QuadPart = limits.processor_seconds * 10'000'000;
    rules.ProcessMemoryLimit = limits.bytes;
    Handle job(::CreateJobObjectW(nullptr, nullptr));
    require_started(
        ::SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &rules, sizeof rules));
    return job;
}

Handle start_child(const Task& task, Handle input, Handle output) {
    // A child inherits every handle that can be inherited, and must not get the pipes of another.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const std::array<Handle, 2> ends{std::move(input), std::move(output)};
    for (const Handle& end : ends)
        ::SetHandleInformation(end.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    STARTUPINFOW streams{.cb = sizeof streams,
                         .dwFlags = STARTF_USESTDHANDLES,
                         .hStdInput = ends[0].get(),
                         .hStdOutput = ends[1].get()};
    const std::string words = fmt::format("equilux {} {}", child_flag, task.name);
    std::wstring command(words.begin(), words.end());
    PROCESS_INFORMATION child{};
    require_started(::CreateProcessW(program_file().c_str(), command.data(), nullptr, nullptr, TRUE,
                                     DETACHED_PROCESS, nullptr, nullptr, &streams, &child));
    ::CloseHandle(child.hThread);
    return Handle(child.hProcess);
}

}  // namespace

TaskResult run_confined(const Task& task, std::string_view input, TaskLimits limits) {
    const Handle job = make_job(limits);
    Pipe to_child, from_child;
    const Handle child = start_child(task, std::move(to_child.reader), std::move(from_child.writer));
    // The child does nothing until its input has ended, and by then it is in the job.
    require_started(::AssignProcessToJobObject(job.get(), child.get()));
    write_all(file_of(to_child.writer.get()), input);
    to_child.writer.reset();
    std::string answer = read_to_end(from_child.reader.get());

    DWORD code = 0;
    ::WaitForSingleObject(child.get(), 1000);
    ::GetExitCodeProcess(child.get(), &code);
    constexpr DWORD status_quota_exceeded = 0xC0000044;
    return read_answer(std::move(answer), code == ERROR_NOT_ENOUGH_QUOTA || code == status_quota_exceeded);
}

void serve_if_confined(std::span<const std::string> arguments, std::span<const Task> tasks) {
    if (arguments.size() != 2 || arguments[0] != child_flag) return;
    const auto task = std::ranges::find(tasks, arguments[1], &Task::name);
    if (task == tasks.end()) return;
    // A crash opens no dialog, and what a library prints stays out of the answer.
    ::SetUnhandledExceptionFilter([](EXCEPTION_POINTERS*) -> LONG { return EXCEPTION_EXECUTE_HANDLER; });
    const File pipe = open_in_place("/dev/stdout").value();
    for (std::FILE* stream : {stdout, stderr}) std::freopen("NUL", "w", stream);
    answer_and_exit(*task, read_to_end(::GetStdHandle(STD_INPUT_HANDLE)), pipe);
}

}  // namespace equilux::os
