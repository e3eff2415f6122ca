#pragma once

#include <sstream>
#include <string>

#include "engine/base/error.hpp"
#include "engine/io/scn/scn_reader.hpp"

namespace equilux::test {

inline LoadedScene read_text(const std::string& text) {
    std::istringstream input(text);
    return read_scn(input, "a.scn");
}

/// The message of the InputError that `action` throws.
template <typename Action>
std::string refusal(Action action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "(accepted)";
}

}  // namespace equilux::test
