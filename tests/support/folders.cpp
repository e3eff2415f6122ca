#include "tests/support/folders.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <system_error>

#include "engine/base/files.hpp"

namespace equilux::test {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
    std::string name = (fs::temp_directory_path() / "equilux-test-XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

fs::path source_folder() {
    return EQUILUX_SOURCE_DIR;
}

fs::path shared_folder() {
    constexpr int skipped = 77;
    fs::path folder = source_folder().parent_path() / "shared";
    if (fs::exists(folder / "scenes")) return folder;
    std::fprintf(stderr, "%s is missing\n", folder.c_str());
    std::_Exit(std::getenv("EQUILUX_REQUIRE_SHARED") != nullptr ? EXIT_FAILURE : skipped);
}

void put_file(const std::filesystem::path& path, std::string_view text) {
    std::filesystem::create_directories(path.parent_path());
    write_file(path, text);
}

}  // namespace equilux::test
