#pragma once

#include <functional>
#include <source_location>
#include <string_view>

#include "tests/schedule/simulation.hpp"

// RapidCheck behind a few functions, since its headers are slow to compile.

namespace equilux::test {

/// Runs `property` on that many cases, from a fixed seed, and fails the test with the smallest that throws.
/// RC_PARAMS=seed=N in the environment tries other cases.
void for_all(int cases, const std::function<void()>& property);

/// These may be called only inside a property. Both ends are included.
int any_whole(int least, int most);
double any_between(double least, double most);
/// Each order of magnitude is as likely.
double any_scale(double least, double most);
bool one_in(int cases);

void expect(bool truth, std::source_location place = std::source_location::current());
void expect_at_most(double value, double limit, std::source_location place = std::source_location::current());

/// From `fewest` to `most` healthy devices, at up to 1000:1, with noise, latency and wrong first guesses;
/// half of the scenes are half empty sky.
Scenario any_machine(int fewest, int most);

/// The upper half costs a twentieth as much as the lower.
void make_half_sky(Scenario& scenario);

}  // namespace equilux::test
