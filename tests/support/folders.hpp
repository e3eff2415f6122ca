#pragma once

#include <filesystem>
#include <string_view>

namespace equilux::test {

/// A new, empty folder that is removed with the object.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

/// Writes the file, and makes its folders.
void put_file(const std::filesystem::path& path, std::string_view text);

/// The top of the checkout.
std::filesystem::path source_folder();

/// The third-party scenes and references in `shared`, beside the checkout. Without that folder the test
/// program ends as skipped, or fails if EQUILUX_REQUIRE_SHARED is set; so give such tests their own program.
std::filesystem::path shared_folder();

}  // namespace equilux::test
