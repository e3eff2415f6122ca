#pragma once

// What makes a library an OpenCL layer. The one file that includes this defines install().

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdlib>

// NOLINTBEGIN(misc-definitions-in-headers)
static const cl_icd_dispatch* next = nullptr;
static void install(cl_icd_dispatch& ours);

static std::size_t setting(const char* name) {
    const char* text = std::getenv(name);
    return text == nullptr ? 0 : std::strtoul(text, nullptr, 10);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t, void* value, size_t* size) {
    if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    if (value != nullptr) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
    if (size != nullptr) *size = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* our_entries,
                   const cl_icd_dispatch** table) {
    static cl_icd_dispatch ours;
    next = target;
    install(ours);
    *our_entries = std::min<cl_uint>(entries, sizeof ours / sizeof(void*));
    *table = &ours;
    return CL_SUCCESS;
}
// NOLINTEND(misc-definitions-in-headers)
