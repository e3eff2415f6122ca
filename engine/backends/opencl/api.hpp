#pragma once

// CLHPP is slow to compile, so only the files that call OpenCL include this one.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <stdexcept>
#include <string>

namespace equilux {

/// Such as "clBuildProgram failed with CL_OUT_OF_RESOURCES".
std::string describe(const cl::Error& error);

/// Runs `call`, and turns CLHPP's exception, whose text is only a function's name, into a readable one.
template <typename Call>
auto with_readable_errors(Call&& call) {
    try {
        return call();
    } catch (const cl::Error& error) {
        throw std::runtime_error(describe(error));
    }
}

}  // namespace equilux
