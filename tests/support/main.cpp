#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

int main(int argc, char** argv) {
    // Most renders here are so short that they would never reach an OpenCL CPU.
    ::setenv("EQUILUX_KERNELS", "specialised", /*overwrite=*/0);
    return doctest::Context(argc, argv).run();
}
