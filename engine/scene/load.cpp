#include "engine/scene/load.hpp"

#include <cerrno>
#include <fstream>
#include <sstream>
#include <string_view>
#include <system_error>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/scene/scn_reader.hpp"

namespace equilux {

namespace embedded {
extern const std::string_view cornell_scn;
}

LoadedScene load_scene(const std::filesystem::path& path) {
    const auto unreadable = [&](std::error_code cause) {
        return InputError(fmt::format("cannot read {}: {}", path.string(), cause.message()));
    };
    std::ifstream file(path, std::ios::binary);
    if (!file) throw unreadable({errno, std::generic_category()});
    try {
        return read_scn(file, path);
    } catch (const std::ios_base::failure& failure) {
        // A folder opens like a file, and fails only when it is read.
        throw unreadable(failure.code());
    }
}

Scene builtin_scene() {
    std::istringstream text{std::string(embedded::cornell_scn)};
    return read_scn(text, "cornell.scn").scene;
}

}  // namespace equilux
