#pragma once

#include <array>

#include "engine/pack/packed_scene.hpp"

#ifdef __aarch64__
#define EQUILUX_ALWAYS_FUSES 1
#else
#define EQUILUX_ALWAYS_FUSES 0
#endif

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
    kernel::uint* paused_jobs = nullptr;  ///< For each work-item, a number and one more for each lane.
    kernel::uint step_budget = 0;
    kernel::uint* photons = nullptr;
    std::span<const kernel::Block> maps;  ///< If there are any, it traces those and renders nothing.
    int lanes = 4;  ///< Of the fast kernels: 4, 8 or 16, up to host_lanes(). The exact ones have one.
};

/// The most lanes that this processor can run.
int host_lanes();
/// Whether that build fuses a multiplication with an addition. An OpenCL CPU does the same.
bool host_fuses();

/// Each runs one work-item of the launch, on the calling thread.
void run_fast_kernel(const HostLaunch& launch, int work_item);

void run_exact_kernel(const HostLaunch& launch, int work_item);

/// For run_fast_kernel(), which sets the arithmetic up.
void run_four_lanes(const HostLaunch& launch, int work_item);
void run_eight_lanes(const HostLaunch& launch, int work_item);
void run_sixteen_lanes(const HostLaunch& launch, int work_item);

}  // namespace equilux
