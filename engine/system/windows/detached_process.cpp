#include "engine/system/process.hpp"

#include <thread>

#include "engine/system/windows/win32.hpp"

namespace equilux::os {

/// No loader on Windows alters the environment, so the present one always serves.
std::future<void> start_detached(const std::filesystem::path& program, std::vector<std::string> arguments,
                                 std::vector<std::string> /*environment*/) {
    std::wstring command = L"equilux";
    for (const std::string& word : arguments)
        command += L" \"" + std::filesystem::path(word).wstring() + L'"';
    STARTUPINFOW start{.cb = sizeof start};
    PROCESS_INFORMATION child{};
    if (::CreateProcessW(program.c_str(), command.data(), nullptr, nullptr, FALSE, DETACHED_PROCESS, nullptr,
                         nullptr, &start, &child) == FALSE) {
        throw std::system_error(last_error(), program.string());
    }
    ::CloseHandle(child.hThread);

    std::packaged_task<void()> wait([process = child.hProcess] {
        ::WaitForSingleObject(process, INFINITE);
        ::CloseHandle(process);
    });
    std::future<void> ended = wait.get_future();
    std::thread(std::move(wait)).detach();
    return ended;
}

}  // namespace equilux::os
