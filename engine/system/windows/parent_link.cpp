#include "engine/system/parent_link.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "engine/system/windows/win32.hpp"

namespace equilux::os {

ParentLink take_parent_link() {
    ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    // Nor does it wait for a debugger.
    ::SetUnhandledExceptionFilter([](EXCEPTION_POINTERS*) -> LONG { return EXCEPTION_EXECUTE_HANDLER; });
    const char* numbers = std::getenv("EQUILUX_PIPES");
    ParentLink link;
    char comma = 0;
    std::istringstream(numbers != nullptr ? numbers : "") >> link.input >> comma >> link.output;
    for (const File file : {link.input, link.output}) {
        if (comma != ',' || ::GetFileType(handle_of(file)) != FILE_TYPE_PIPE)
            throw std::runtime_error("EQUILUX_PIPES does not name two pipes");
        // Or a driver's helper could hold them open after this process has died.
        ::SetHandleInformation(handle_of(file), HANDLE_FLAG_INHERIT, 0);
    }
    return link;
}

bool read_all(File file, std::span<std::byte> bytes) {
    for (DWORD count = 0; !bytes.empty(); bytes = bytes.subspan(count)) {
        const auto part = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1U << 24U));
        if (::ReadFile(handle_of(file), bytes.data(), part, &count, nullptr) == FALSE || count == 0)
            return false;
    }
    return true;
}

}  // namespace equilux::os
