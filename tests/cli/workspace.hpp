#pragma once

#include <string>
#include <vector>

#include "engine/base/files.hpp"
#include "tests/support/program.hpp"

namespace equilux::test {

using Words = std::vector<std::string>;
using Environment = decltype(Command::environment);

/// A lamp that surrounds the camera: every pixel is (0.25, 0.5, 2), and the kernels compile quickly.
inline const std::string glow_scene =
    "camera 0 0 0  0 0 -1\nlighting physical\nsphere 1e4  0 0 0  0.25 0.5 2  0 0 0  0\n";

inline bool has(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

/// An empty folder in which to run `equilux render`.
class Workspace : public TemporaryFolder {
public:
    /// A tiny render, unless the arguments say otherwise.
    Command command(const Words& arguments, const Environment& environment = {}) const;
    Outcome render(const Words& arguments, const Environment& environment = {}) const;
    /// The bytes of the PFM of a render on the CPU, which must succeed.
    std::string pfm(Words arguments, const Environment& environment = {}) const;
    /// The names of everything in it, sorted.
    Words names() const;
};

}  // namespace equilux::test
