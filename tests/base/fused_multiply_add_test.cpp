#include "engine/host_kernels/fused_multiply_add.hpp"

#include <doctest/doctest.h>

#include <random>

namespace equilux::test {
namespace {

TEST_CASE("every fused multiply-add is rounded as std::fma rounds it") {
    std::mt19937 random(1);
    // Few set bits make for many ties, and the exponents reach the denormals and overflow.
    const auto any_float = [&] {
        return std::bit_cast<float>(
            static_cast<std::uint32_t>(random() & (random() % 2 == 0 ? ~0U : 0xffc01803U)));
    };
    int wrong = 0, wrong_if_rounded_twice = 0;
    for (int trial = 0; trial < 1'000'000; ++trial) {
        const float a = any_float(), b = any_float(), c = any_float(), expected = std::fma(a, b, c);
        const auto differs = [&](float found) {
            return std::isnan(expected) ? !std::isnan(found)
                                        : std::bit_cast<int>(found) != std::bit_cast<int>(expected);
        };
        wrong += differs(multiply_add_in_double(a, b, c));
        wrong += differs(fused_multiply_add(a, b, c));
        wrong_if_rounded_twice += differs(static_cast<float>(static_cast<double>(a) * b + c));
    }
    CHECK(wrong == 0);
    CHECK(wrong_if_rounded_twice > 100);
}

}  // namespace
}  // namespace equilux::test
