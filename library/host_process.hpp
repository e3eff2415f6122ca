#pragma once

// What the library must mind about the program that it is loaded into.

namespace equilux::v1 {

/// To be called before each render. Throws std::runtime_error if is_forked_after_render().
void prepare_host_process();

/// The threads of the OpenCL runtimes and of the BVH's builder are not copied by fork(), and whatever waited
/// for them in the child would wait for ever.
bool is_forked_after_render();

}  // namespace equilux::v1
