equilux_library(render batch.cpp render.cpp render_state.cpp worker_loop.cpp
    USES equilux_film equilux_pack equilux_schedule)
