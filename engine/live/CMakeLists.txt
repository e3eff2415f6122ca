equilux_library(live developer.cpp live_render.cpp navigation.cpp recent_work.cpp USES equilux_render)
