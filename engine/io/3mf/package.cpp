#include "engine/io/3mf/package.hpp"

#include <zip.h>

#include <algorithm>

namespace equilux {

Package::Package(Import& import)
    : import_(import), bytes_(import.read_data(import.path())), archive_(nullptr, zip_discard) {
    zip_source_t* source = zip_source_buffer_create(bytes_.data(), bytes_.size(), 0, nullptr);
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (archive_) return;
    zip_source_free(source);
    import.fail("damaged or truncated 3MF file: it is not a whole zip archive");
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
        import_.fail("damaged 3MF file: its part {} cannot be unpacked", name);
    bytes.pop_back();
    return &bytes;
}

}  // namespace equilux
