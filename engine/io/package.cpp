#include "engine/io/package.hpp"

#include <zip.h>

#include <algorithm>

namespace equilux {

Package::Package(Import& import, std::string bytes, std::string_view what)
    : import_(import), bytes_(std::move(bytes)), what_(what), archive_(nullptr, zip_discard) {
    zip_source_t* source = zip_source_buffer_create(bytes_.data(), bytes_.size(), 0, nullptr);
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (archive_) return;
    zip_source_free(source);
    import.fail("damaged or truncated {}: it is not a whole zip archive", what);
}

std::vector<std::string> Package::names() const {
    std::vector<std::string> all;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
        if (const char* name = zip_get_name(archive_.get(), index, 0)) all.emplace_back(name);
    }
    return all;
}

std::string* Package::part(const std::string& name) {
    const zip_int64_t index =
        zip_name_locate(archive_.get(), name.c_str() + (name.starts_with('/') ? 1 : 0), ZIP_FL_NOCASE);
    if (index < 0) return nullptr;
    const auto [entry, is_new] = parts_.try_emplace(index);
    std::string& bytes = entry->second;
    if (!is_new) return &bytes;
    zip_stat_t status{};
    zip_stat_index(archive_.get(), index, 0, &status);
    import_.check_expansion(unpacked_ += static_cast<double>(status.size));
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive_.get(), index, 0),
                                                                 zip_fclose);
    // Deflate packs at most 1032 bytes into one. Asking for a byte too many has the checksum verified.
    bytes.resize(std::min<zip_uint64_t>(status.size, 1032 * bytes_.size()) + 1);
    if (!file || zip_fread(file.get(), bytes.data(), bytes.size()) != static_cast<zip_int64_t>(status.size))
        import_.fail("damaged {}: its part {} cannot be unpacked", what_, name);
    bytes.pop_back();
    return &bytes;
}

}  // namespace equilux
