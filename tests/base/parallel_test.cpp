#include "engine/base/parallel.hpp"

#include <stdexcept>

#include <doctest/doctest.h>

namespace equilux::test {

TEST_CASE("parallel work visits every index once, and passes on what it throws") {
    for (const std::size_t threads : {0, 1, 64}) {
        std::vector<int> visits(1000);
        visit_in_parallel(visits.size(), threads, [&](std::size_t index) { ++visits[index]; });
        CHECK(visits == std::vector(1000, 1));
        const auto fail_once = [](std::size_t index) {
            if (index == 500) throw std::domain_error("mine");
        };
        CHECK_THROWS_AS(visit_in_parallel(1000, threads, fail_once), std::domain_error);
    }
}

}  // namespace equilux::test
