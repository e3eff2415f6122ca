#pragma once

// The kernels as C++, for the one file that includes this with EXACT set to 0 and the one with 1.

#include "engine/native/host_lanes.hpp"
#include "engine/native/host_launch.hpp"
#include "engine/pack/table_index.hpp"

namespace equilux::kernel {

namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces,misc-anonymous-namespace-in-header)

// What a device's compiler gets as -D options. In a shared library, any other model makes each a call.
#define DECLARE(member, name, ...) [[gnu::tls_model("initial-exec")]] thread_local int name;
KERNEL_FEATURES(DECLARE, DECLARE)  // NOLINT(readability-identifier-naming)
#define STACK_SIZE STACK_LIMIT

thread_local int work_item_id;
#define get_global_id(dimension) work_item_id

#include "kernels/kernels.cl"

inline void specialise_on(const Features& features) {
#define ASSIGN(member, name, ...) name = features.member;
    KERNEL_FEATURES(ASSIGN, ASSIGN)
}

inline void run_kernel(const HostLaunch& launch, int work_item) {
    specialise_on(launch.features);
    work_item_id = work_item;
#define TABLE_POINTER(Record, name) reinterpret_cast<const Record*>(launch.tables[table_index::name]),
    render(launch.data, FOR_EACH_TABLE(TABLE_POINTER) launch.blocks.data(),
           static_cast<uint>(launch.blocks.size()), static_cast<Tally*>(launch.results), launch.slot_count,
           launch.learned, static_cast<uint*>(launch.training),
           reinterpret_cast<PausedJob*>(launch.paused_jobs), launch.step_budget);
}

}  // namespace

}  // namespace equilux::kernel
