pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)

equilux_library(checkpoint checkpoint.cpp identity.cpp records.cpp
    USES equilux_film equilux_graph PRIVATE PkgConfig::xxhash)
target_compile_definitions(equilux_checkpoint PRIVATE EQUILUX_VERSION="${PROJECT_VERSION}")
