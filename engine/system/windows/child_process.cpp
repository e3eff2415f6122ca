#include "engine/system/child_process.hpp"

#include <array>
#include <cwchar>

#include <fmt/core.h>

#include "engine/system/windows/win32.hpp"

namespace equilux::os {

namespace {

std::wstring widened(const std::string& text) {
    return std::filesystem::path(text).wstring();
}

/// As the C runtime splits a command line: backslashes are special only before a quote.
std::wstring quoted_argument(const std::wstring& word) {
    std::wstring text = L"\"";
    std::size_t backslashes = 0;
    for (const wchar_t letter : word) {
        if (letter == L'"') text.append(backslashes + 1, L'\\');
        backslashes = letter == L'\\' ? backslashes + 1 : 0;
        text += letter;
    }
    return text.append(backslashes, L'\\') + L'"';
}

std::wstring environment_block(const std::map<std::string, std::string>& additions) {
    const auto before = [](const std::wstring& one, const std::wstring& other) {
        return ::_wcsicmp(one.c_str(), other.c_str()) < 0;
    };
    std::map<std::wstring, std::wstring, decltype(before)> variables;
    for (const auto& [name, value] : additions) variables.emplace(widened(name), widened(value));
    wchar_t* present = ::GetEnvironmentStringsW();
    for (const wchar_t* entry = present; *entry != 0; entry += std::wcslen(entry) + 1) {
        // A drive's current folder has a name that starts with the sign.
        if (const wchar_t* sign = std::wcschr(entry + 1, L'='))
            variables.emplace(std::wstring(entry, sign), sign + 1);
    }
    ::FreeEnvironmentStringsW(present);
    std::wstring block;
    for (const auto& [name, value] : variables) block += name + L'=' + value + L'\0';
    return block;
}

void require_launched(BOOL succeeded) {
    if (succeeded == FALSE) throw std::system_error(last_error());
}

/// CreateProcess would search the current folder too, where a download may have put a program.
std::wstring located(const std::filesystem::path& program) {
    const wchar_t* folders = program.has_parent_path() ? L"." : ::_wgetenv(L"PATH");
    std::wstring found(32768, 0);
    found.resize(::SearchPathW(folders != nullptr ? folders : L"", program.c_str(), L".exe", found.size(),
                               found.data(), nullptr));
    if (found.empty()) throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory));
    return found;
}

}  // namespace

struct ChildProcess::Handles {
    Handle reader, writer, job, process;
};

ChildProcess::ChildProcess(const Launch& launch) : handles_(std::make_unique<Handles>()) {
    const std::wstring program = located(launch.program);
    std::wstring command = quoted_argument(program), environment = environment_block(launch.environment);
    for (const std::string& word : launch.arguments) command += L' ' + quoted_argument(widened(word));

    std::array<HANDLE, 2> ends{};
    require_launched(::CreatePipe(&ends[0], &ends[1], nullptr, 0));
    handles_->reader.reset(ends[0]);
    handles_->writer.reset(ends[1]);
    const Handle log(::CreateFileW(launch.log.c_str(), GENERIC_WRITE,
                                   FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                   CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr));
    std::array<HANDLE, 2> inherited{ends[0], log.get()};
    for (const HANDLE handle : inherited)
        require_launched(::SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));

    // Only those two, or it might hold another child's pipe open.
    SIZE_T size = 0;
    ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    std::vector<std::byte> attributes(size);
    STARTUPINFOEXW start{{.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = ends[0],
                          .hStdOutput = log.get(),
                          .hStdError = log.get()},
                         reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
    require_launched(::InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size));
    require_launched(::UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                                 inherited.data(), sizeof inherited, nullptr, nullptr));
    PROCESS_INFORMATION child{};
    require_launched(::CreateProcessW(
        program.c_str(), command.data(), nullptr, nullptr, TRUE,
        CREATE_NO_WINDOW | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
        environment.data(), nullptr, &start.StartupInfo, &child));
    ::DeleteProcThreadAttributeList(start.lpAttributeList);
    const Handle thread(child.hThread);
    handles_->process.reset(child.hProcess);
    handles_->job.reset(::CreateJobObjectW(nullptr, nullptr));
    ::AssignProcessToJobObject(handles_->job.get(), child.hProcess);
    ::ResumeThread(thread.get());
}

ChildProcess::~ChildProcess() {
    ::TerminateJobObject(handles_->job.get(), 1);
    // Until they have all gone, their files cannot be removed.
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION job{};
    for (int tries = 0; tries < 1000; ++tries, ::Sleep(5)) {
        ::QueryInformationJobObject(handles_->job.get(), JobObjectBasicAccountingInformation, &job,
                                    sizeof job, nullptr);
        if (job.ActiveProcesses == 0) break;
    }
    ::WaitForSingleObject(handles_->process.get(), 5000);
}

void ChildProcess::write(std::string_view text) const {
    write_all(file_of(handles_->writer.get()), text);
}

std::optional<std::string> ChildProcess::ending() const {
    if (::WaitForSingleObject(handles_->process.get(), 0) == WAIT_TIMEOUT) return std::nullopt;
    DWORD code = 0;
    ::GetExitCodeProcess(handles_->process.get(), &code);
    constexpr DWORD first_exception = 0xC0000000;
    return code < first_exception ? fmt::format("ended with code {}", code)
                                  : fmt::format("crashed with code {:#X}", code);
}

}  // namespace equilux::os
