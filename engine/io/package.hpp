#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/io/import.hpp"

struct zip;

namespace equilux {

/// The zip archive that a 3MF or a zipped COLLADA file is.
class Package {
public:
    /// `what` is for messages: "3MF file".
    Package(Import& import, std::string bytes, std::string_view what);

    std::vector<std::string> names() const;

    /// A part's bytes, which last as long as the package. Null if there is no such part.
    std::string* part(const std::string& name);

private:
    Import& import_;
    std::string bytes_;
    std::string_view what_;
    std::unique_ptr<zip, void (*)(zip*)> archive_;
    std::map<std::int64_t, std::string> parts_;
    double unpacked_ = 0;
};

}  // namespace equilux
