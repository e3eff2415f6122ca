pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)

equilux_library(session
    checkpointer.cpp footprint.cpp interactive_render.cpp job.cpp named_passes.cpp sequence.cpp session.cpp
    USES equilux_learn equilux_outputs PRIVATE PkgConfig::xxhash)
target_compile_definitions(equilux_session PRIVATE EQUILUX_VERSION="${PROJECT_VERSION}")
