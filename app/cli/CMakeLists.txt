equilux_library(cli bench_command.cpp devices_command.cpp progress.cpp render_command.cpp
    USES equilux_common equilux_diagnostics)
