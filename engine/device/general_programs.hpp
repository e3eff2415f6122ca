#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "engine/pack/features.hpp"

namespace equilux {

/// A GPU's program that tests features as it runs, and so serves every scene whose features lie between two
/// bounds. It runs the same arithmetic as the scene's own program, and gives the same bytes more slowly.
struct GeneralProgram {
    std::string_view name;
    Features least, most;

    bool covers(const Features& features) const;
    /// As -D options. Those features that its bounds leave open are read by kernels/general.cl.
    std::string definitions() const;
    /// The global offsets that tell it of these features.
    std::array<std::size_t, 3> offsets_for(const Features& features) const;
};

/// The fastest first. Between them they cover every scene.
std::span<const GeneralProgram> general_programs();

}  // namespace equilux
