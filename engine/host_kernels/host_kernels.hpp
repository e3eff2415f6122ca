#pragma once

// The kernels as C++, for the files that include this with EXACT set to 0 or to 1.

#include "engine/host_kernels/host_lanes.hpp"
#include "engine/host_kernels/host_prelude.hpp"

#if LANES == 1
#include "engine/graph/machine.hpp"
#define HAS_SHARED_MACHINE
#endif

namespace equilux::kernel {

namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces,misc-anonymous-namespace-in-header)

struct FeatureValues {
    // NOLINTBEGIN(readability-identifier-naming)
#define DECLARE(member, name, ...) const int name;
    KERNEL_FEATURES(DECLARE, DECLARE)
    // NOLINTEND(readability-identifier-naming)
};

/// The kernels' functions are members, so that they see one launch's features by the names that a device's
/// compiler gets as -D options. Thread-local variables would each cost a call under MinGW.
struct Kernels : FeatureValues {
    const int work_item_id;
    RayHits* ray_hits = nullptr;

#define FROM_FEATURES(member, ...) features.member,
    explicit Kernels(const Features& features, int work_item = 0)
        : FeatureValues{KERNEL_FEATURES(FROM_FEATURES, FROM_FEATURES)}, work_item_id(work_item) {}

#define STACK_SIZE STACK_LIMIT
#define WORK_ITEM work_item_id
#undef TRACES_PHOTONS
#define TRACES_PHOTONS 1
#define get_global_size(dimension) 1
#define __global  // only here, since libc++ uses the name
#include "kernels/kernels.cl"
#undef __global

    static WorldData world_of(const Tables& tables, const KernelData& data) {
#define TABLE_RECORDS(Record, name) records<Record>(tables.name).data(),
        return {FOR_EACH_TABLE(TABLE_RECORDS) & data};
    }
};

inline void run_kernel(const HostLaunch& launch, int work_item) {
    Kernels kernels(launch.features, work_item);
#define TABLE_POINTER(Record, name) reinterpret_cast<const Record*>(launch.tables[table_index::name]),
    if (!launch.maps.empty()) {
        kernels.trace_photons(launch.data, FOR_EACH_TABLE(TABLE_POINTER) launch.maps.data(),
                              static_cast<uint>(launch.maps.size()), launch.learned, launch.photons);
        return;
    }
    kernels.render(launch.data, FOR_EACH_TABLE(TABLE_POINTER) launch.blocks.data(),
                   static_cast<uint>(launch.blocks.size()), static_cast<Tally*>(launch.results),
                   launch.slot_count, launch.learned, static_cast<uint*>(launch.training),
                   reinterpret_cast<Kernels::PausedJob*>(launch.paused_jobs), launch.step_budget,
                   launch.photons);
}

}  // namespace

}  // namespace equilux::kernel
