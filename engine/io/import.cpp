#include "engine/io/import.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <iterator>
#include <system_error>

#include "engine/base/text.hpp"
#include "engine/scene/tile_files.hpp"
#include "engine/system/limits.hpp"

namespace equilux {

namespace fs = std::filesystem;

namespace {

bool is_ordinary_file(const fs::path& path) {
    std::error_code unreachable;
    return fs::is_regular_file(path, unreachable);
}

bool is_file_or_tiles(const fs::path& path) {
    return is_ordinary_file(path) || !tile_files(path).empty();
}

/// `folder / name`, with each part that does not exist respelled as one that does in another case.
fs::path in_any_case(fs::path folder, const fs::path& name) {
    for (const fs::path& part : name) {
        std::error_code unreachable;
        fs::path match = part;
        if (!fs::exists(folder / part, unreachable)) {
            const std::string wanted = lower_case(part.string());
            for (const fs::path& entry : fs::directory_iterator(folder.empty() ? "." : folder, unreachable)) {
                // The least of several, because a folder lists its files in no fixed order.
                if (lower_case(entry.filename().string()) == wanted &&
                    (match == part || entry.filename() < match))
                    match = entry.filename();
            }
        }
        folder /= match;
    }
    return folder;
}

/// Those that exist, nearest first.
std::vector<fs::path> texture_folders_near(const fs::path& referrer, const fs::path& named) {
    // Gazebo's, ROS's and ShapeNet's layouts, Maya's and 3ds Max's projects, and what exporters make.
    const std::array<fs::path, 12> usual{named,           "materials/textures",
                                         "textures",      "texture",
                                         "tex",           "images",
                                         "maps",          "materials",
                                         "sourceimages",  "sceneassets/images",
                                         referrer.stem(), referrer.stem().string() + ".fbm"};
    std::vector<fs::path> folders;
    for (const std::string_view above : {"", "..", "../.."}) {
        const fs::path start = referrer.parent_path() / above;
        for (const fs::path& name : usual) {
            std::error_code unreachable;
            if (!name.empty() && fs::is_directory(in_any_case(start, name), unreachable))
                folders.push_back(in_any_case(start, name));
        }
        if (above == "..") folders.push_back(start);
    }
    return folders;
}

[[noreturn]] void fail_to_read(const fs::path& path, int cause) {
    throw InputError(
        fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(cause)));
}

}  // namespace

std::string Import::message(std::string cause) const {
    // Causes quote names from the file and libraries' messages, which may hold line ends or terminal codes.
    std::ranges::replace_if(cause, [](unsigned char letter) { return letter < ' '; }, ' ');
    // A library may quote a whole embedded buffer.
    constexpr std::size_t longest = 1000;
    if (cause.size() > longest) cause.replace(longest, std::string::npos, "...");
    cause.erase(cause.find_last_not_of(' ') + 1);
    return fmt::format("{}: {}", path_.string(), cause);
}

void Import::add_warning(std::string cause) {
    constexpr std::size_t most = 100;
    if (warning_count_ > most) return;
    if (first_warning_.empty()) first_warning_ = cause;
    std::string warning = message(std::move(cause));
    if (std::ranges::find(warnings_, warning) != warnings_.end()) return;
    warnings_.push_back(warning_count_++ < most ? std::move(warning)
                                                : message("further warnings are left out"));
}

std::optional<fs::path> Import::find_in_texture_folders(const fs::path& referrer, std::string name) try {
    std::ranges::replace(name, '\\', '/');
    const fs::path whole = name, named = whole.parent_path().filename();
    // The folders above may hold a whole data set, and are listed only once.
    const auto [entry, is_new] = texture_folders_.try_emplace({referrer, named});
    if (is_new) entry->second = texture_folders_near(referrer, named);
    for (const fs::path& folder : entry->second) {
        if (fs::path candidate = in_any_case(folder, whole.filename()); is_file_or_tiles(candidate))
            return candidate;
    }
    return std::nullopt;
} catch (const fs::filesystem_error&) {
    return std::nullopt;
}

std::optional<fs::path> Import::find(const fs::path& referrer, const std::string& name) {
    std::optional<fs::path> found = find_referenced_file(referrer, name);
    const std::string lower = lower_case(name);
    if (!found && !lower.ends_with(".bin") && !lower.ends_with(".mtl")) {
        found = find_in_texture_folders(referrer, name);
    }
    if (found && std::ranges::find(referenced_files_, fs::absolute(*found)) == referenced_files_.end())
        referenced_files_.push_back(fs::absolute(*found));
    return found;
}

std::string Import::read_data(const fs::path& path) {
    std::string bytes = read_input(path);
    bytes_read_ += bytes.size();
    return bytes;
}

void Import::check_expansion(double bytes) const {
    if (bytes <= static_cast<double>(expansion_limit())) return;
    fail("its {} bytes would expand to {:.0f} MiB, over the limit of 512 MiB plus 1000 times the file's size",
         bytes_read_, bytes / (1U << 20U));
}

std::ifstream open_input(const fs::path& path) {
    std::error_code unreachable;
    if (fs::is_directory(path, unreachable)) fail_to_read(path, EISDIR);
    std::ifstream file(path, std::ios::binary);
    if (!file) fail_to_read(path, errno);
    return file;
}

std::string read_input(const fs::path& path) {
    std::ifstream file = open_input(path);
    if (!is_ordinary_file(path)) return {std::istreambuf_iterator<char>(file), {}};
    const std::uintmax_t size = fs::file_size(path);
    constexpr std::uintmax_t large = 64U << 20U;
    if (size > large && size > os::available_memory()) {
        throw InputError(fmt::format("cannot read {}: its {} MiB are more than the memory available",
                                     path.string(), size >> 20U));
    }
    std::string bytes(size, '\0');
    file.read(bytes.data(), static_cast<std::streamsize>(size));
    if (file.bad()) fail_to_read(path, EIO);
    bytes.resize(file.gcount());
    return bytes;
}

std::optional<fs::path> find_referenced_file(const fs::path& referrer, std::string name) try {
    const fs::path folder = referrer.parent_path();
    const fs::path as_written = folder / name;
    std::ranges::replace(name, '\\', '/');
    for (const fs::path& candidate : {as_written, folder / name, folder / fs::path(name).filename()}) {
        if (is_file_or_tiles(candidate)) return candidate;
    }
    if (name.size() > 2 && name.front() == '"' && name.back() == '"') name = name.substr(1, name.size() - 2);
    const fs::path whole = name, file = whole.filename();
    // Archives keep the last folder of a path that was absolute, or gather their images in "textures".
    for (const fs::path& relative : {whole, file, whole.parent_path().filename() / file, "textures" / file}) {
        if (fs::path candidate = in_any_case(folder, relative); is_file_or_tiles(candidate)) return candidate;
    }
    return std::nullopt;
} catch (const fs::filesystem_error&) {
    return std::nullopt;  // on Windows, a name that is not UTF-8 cannot be a path
}

}  // namespace equilux
