#pragma once

#include <array>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

/// The arguments of kernels/integrator/render.cl, for the host's own builds of it.
struct HostLaunch {
    Features features;
    kernel::KernelData data{};
    std::array<const kernel::float4*, Tables::count> tables{};
    std::span<const kernel::Block> blocks;
    void* results = nullptr;
    kernel::uint slot_count = 0;
    const kernel::float4* learned = nullptr;
    void* training = nullptr;
    kernel::uint* paused_jobs = nullptr;  ///< Two numbers for each work-item.
    kernel::uint step_budget = 0;
    kernel::uint* photons = nullptr;
    std::span<const kernel::Block> maps;  ///< If there are any, it traces those and renders nothing.
};

/// Each runs one work-item of the launch, on the calling thread.
void run_fast_kernel(const HostLaunch& launch, int work_item);
void run_exact_kernel(const HostLaunch& launch, int work_item);

}  // namespace equilux
