#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace equilux::test {

/// A fuzzer catches only InputError, so this ends it and saves the input.
inline void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(promise);
}

}  // namespace equilux::test
