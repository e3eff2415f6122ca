#include "engine/system/files.hpp"

#include "engine/system/windows/win32.hpp"

#include <shlobj.h>

#include <string>

namespace equilux::os {

namespace fs = std::filesystem;

namespace {

fs::path known_folder(const KNOWNFOLDERID& id) {
    wchar_t* name = nullptr;
    fs::path folder = SUCCEEDED(::SHGetKnownFolderPath(id, KF_FLAG_DONT_VERIFY, nullptr, &name)) ? name : L"";
    ::CoTaskMemFree(name);
    return folder;
}

}  // namespace

fs::path home_folder() {
    return known_folder(FOLDERID_Profile);
}

fs::path program_file() {
    constexpr DWORD longest_path = 32768;
    std::wstring name(longest_path, L'\0');
    name.resize(::GetModuleFileNameW(nullptr, name.data(), longest_path));
    return name;
}

fs::path cache_home() {
    return known_folder(FOLDERID_LocalAppData);
}

fs::path config_home() {
    return known_folder(FOLDERID_RoamingAppData);
}

}  // namespace equilux::os
