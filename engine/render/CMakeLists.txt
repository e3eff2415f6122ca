pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)

equilux_library(render batch.cpp learning.cpp render.cpp render_state.cpp status.cpp worker.cpp
    worker_loop.cpp
    USES equilux_film equilux_pack equilux_schedule
    PRIVATE PkgConfig::xxhash)
