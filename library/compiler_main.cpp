// equilux-compile, which the library starts to compile kernels. The programs start themselves for that.

#include <cstdio>
#include <vector>

#include "engine/backends/opencl/compiler_process.hpp"

int main(int argc, char** argv) {
    equilux::serve_if_compiler(std::vector<std::string>(argv + 1, argv + argc));
    std::fputs("equilux-compile is started by the Equilux library, and does nothing by itself\n", stderr);
    return 2;
}
