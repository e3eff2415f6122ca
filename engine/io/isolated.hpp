#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "engine/io/import.hpp"
#include "engine/system/confinement.hpp"

namespace equilux {

extern const os::Task draco_decoder;

/// All of them, for os::serve_if_confined().
std::span<const os::Task> isolated_decoders();

/// Runs `decoder` in a child process, and returns its bytes. A damaged file can make a decoding library
/// crash, loop or take all memory; each of those then refuses the file, as does any exception from `decoder`.
/// The child gets time in proportion to `unpacked_size`. `what` names the data: "Draco mesh".
std::string decode_isolated(const Import& import, std::string_view what, const os::Task& decoder,
                            std::string_view input, std::size_t unpacked_size);

}  // namespace equilux
