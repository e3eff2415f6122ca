#pragma once

#include <array>
#include <memory>
#include <span>

#include "tests/kernels/builds.hpp"

namespace equilux::test {

using Quad = std::array<float, 4>;

/// Calls the kernels' own functions on a device: the real source, with probes.cl and mesh_probes.cl after it.
class Probe {
public:
    Probe(const Build& build, const PackedScene& scene);
    ~Probe();

    /// Changes to another scene with the same features.
    void load(const PackedScene& scene);

    /// Runs one PROBE on each of `inputs`, whose number is a multiple of 1024.
    std::vector<Quad> run(const char* name, std::array<Quad, 2> settings, std::span<const Quad> inputs);

private:
    struct Objects;
    std::unique_ptr<Objects> cl_;
};

}  // namespace equilux::test
