#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "engine/io/import.hpp"

namespace equilux {

/// Runs `decode` in a child process, and returns its bytes. A damaged file can make a decoding library crash,
/// loop or take all memory; each of those then refuses the file, as does any exception from `decode`. The
/// child gets time and memory in proportion to `input_size`. `what` names the data: "FBX file".
std::string decode_isolated(const Import& import, std::string_view what, std::size_t input_size,
                            const std::function<std::string()>& decode);

}  // namespace equilux
